import numpy as np
import pandas as pd
import pytest

from askagain.config.queries import Query
from askagain.errors import UserError
from askagain.evaluation.detectors import combine, own_ensemble


def role(name, probe=False):
    return Query(name=name, form="indirect" if name.startswith("iq") else "direct", probe=probe)


def combined(values, queries):
    ids = [f"i{row}" for row in range(len(next(iter(values.values()))))]
    scores = {name: pd.DataFrame({"item_id": ids, "score": s}) for name, s in values.items()}
    return combine(pd.DataFrame({"item_id": ids}), scores, queries)


def test_ensembles_weigh_the_two_kinds_equally_and_leave_out_probes_and_second_scores():
    values = {"iq_a": 0.8, "iq_a_entropy": 0, "dq1": 0.2, "dq1_prob": 1, "dq2": 0.4, "dq_gold": 0.9}
    queries = [role("iq_a"), role("dq1"), role("dq2"), role("dq_gold", probe=True)]
    row = combined({name: [value] for name, value in values.items()}, queries).iloc[0]
    ensembles = {"iq": 0.8, "dq": 0.3, "iq+dq": 0.55, "iq+dq1": 0.5, "iq+dq2": 0.6, "dq_all": 0.5}
    assert row.to_dict() == values | ensembles


def test_an_ensemble_is_the_mean_of_the_members_that_have_a_score():
    values = {"iq_a": [0.8, np.nan, None], "dq1": [0.2, 0.4, None], "dq2": [None, None, None]}
    table = combined(values, [role(name) for name in values])
    np.testing.assert_array_equal(table["iq+dq"], [0.5, 0.4, np.nan])


def test_float_noise_does_not_break_a_tie():
    table = combined({"dq1": [0.1, 0.3], "dq2": [0.2, 0.0]}, [role("dq1"), role("dq2")])
    assert table["dq"].nunique() == 1


def test_own_ensemble_follows_the_kinds_of_query():
    assert own_ensemble([role("dq1"), role("iq_a")]) == "iq+dq"
    assert own_ensemble([role("dq1")]) == "dq"
    assert own_ensemble([role("iq_a"), role("dq_gold", probe=True)]) == "iq"
    with pytest.raises(UserError, match="not a probe"):
        own_ensemble([role("dq_gold", probe=True)])


@pytest.mark.parametrize("name", ["length", "dq", "label", "dq1", "dq1_prob", "a+b"])
def test_a_query_may_not_take_the_name_of_another_column(name):
    with pytest.raises(UserError, match="Rename"):
        combined({"dq1": [0.5], name: [0.5]}, [role("dq1"), role(name)])


@pytest.mark.parametrize("score", [-0.1, 70, np.inf])
def test_a_score_outside_its_range_is_refused(score):
    with pytest.raises(UserError, match=r"scores/dq1.*outside"):
        combined({"dq1": [score]}, [role("dq1")])
