"""A sentence is grounded if the `grader` model finds it in its subject's reference text."""

import pandas as pd

from askagain.labelling.labels import Finding, labels_table

_FINDINGS = {
    "yes": Finding("grounded", "the judge finds it in the reference"),
    "no": Finding("hallucinated", "the judge does not find it in the reference"),
    None: Finding(
        "unknown", "no reference", "Some subjects have no reference. Add them to `subjects`."
    ),
}
_NO_VERDICT = Finding(
    "unknown", "no verdict", "The `grader` gave no yes or no for some sentences. Try another model."
)


def label_sentences(items: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    verdicts = judgements.set_index("item_id")["verdict"].to_dict()
    findings = [_FINDINGS.get(verdicts.get(item), _NO_VERDICT) for item in items["item_id"]]
    self_graded = items["item_id"].isin(judgements["item_id"][judgements["own"]])
    return labels_table(items, findings).assign(self_graded=self_graded.to_numpy())
