"""A task's queries, with the study's settings filled in."""

from askagain.config.config_file import ConfigFile
from askagain.config.prompts import Messages, check_placeholders, judge_prompt, placeholders
from askagain.config.queries import DirectEntry, IndirectEntry, Query
from askagain.config.sampling import Sampling
from askagain.config.task_file import Generate, TaskFile
from askagain.errors import UserError

_CONFIDENCE = "dq_confidence"
_WORDS_OF_A_SHORT_ANSWER = 8
_ASKED_AGAIN = ("answer", "support")
_FROM_THE_KEY = {"key", "wrong"}
_IN_QUERIES = {"item", "subject", "position", "list", *_FROM_THE_KEY}


def resolve_queries(task: TaskFile, config: ConfigFile, where: str) -> tuple[Query, ...]:
    written: dict[str, DirectEntry | IndirectEntry] = {**task.indirect, **task.direct}
    queries = tuple(_query(name, query, task, config, where) for name, query in written.items())
    if config.stated_confidence:
        queries += (_stated_confidence(task, where),)
    for query in (q for q in queries if q.support and q.agreement_score in written):
        raise UserError(
            f"{where}: `{query.agreement_score}` is the name of a score of `{query.name}`. Rename "
            f"that query, or give `{query.name}` the key `score: agreement`."
        )
    if task.detector == "default" and not any(q.support and not q.probe for q in queries):
        queries = tuple(query.but(for_default=False) for query in queries)
    # Only now, so that a quiz without samples keeps its detector.
    queries = tuple(query for query in queries if query.samples)
    if all(query.probe or query.stated for query in queries):
        raise UserError(
            f"{where}: no query can detect anything. Add one to `direct` or `indirect`."
        )
    return queries


def _query(
    name: str, entry: DirectEntry | IndirectEntry, task: TaskFile, config: ConfigFile, where: str
) -> Query:
    place = f"{where}: the prompt of `{name}`"
    prompt = entry.prompt or _generating_prompt(task, place)
    check_placeholders(prompt, _IN_QUERIES, _IN_QUERIES - {"position"}, place)
    query = Query(
        name=name,
        form="direct" if isinstance(entry, DirectEntry) else "indirect",
        prompt=prompt,
        probe=bool(placeholders(prompt) & _FROM_THE_KEY),
        structured=config.structured,
        sampling=entry.sampling,
        for_default=task.detector == "default",
    )
    if isinstance(entry, DirectEntry):
        return query.but(
            samples=task.samples.direct,
            inverted=entry.expect in ("no", False),
            stop_early=config.stop_early,
            by_prob=(entry.score or config.direct_score) == "prob",
        )
    kind = config.judge and ("nli" if config.judge.nli else "chat")
    if kind == "chat" and entry.compare == "authors":
        judging = entry.judge_prompt or judge_prompt("same_authors").prompt
        pair = {"first", "second"}
        check_placeholders(judging, pair, pair, f"{where}: `{name}.judge_prompt`")
        query = query.but(judge_prompt=judging)
    weighable = entry.compare == "sentences" or (entry.compare, entry.score) == _ASKED_AGAIN
    if weighable and (task.judged or kind == "nli"):
        if not kind:
            raise UserError(f"{where}: `judged` needs a model. Name one as `judge`.")
        query = query.but(weighed_by=kind)
    if config.indirect_temperature is not None:
        of_study = Sampling(temperature=config.indirect_temperature)
        query = query.but(sampling=of_study.overlaid(entry.sampling))
    if entry.compare == "sentences":
        check_placeholders(prompt, {"subject"}, {"subject"}, place)
    max_tokens, generate = config.indirect_max_tokens, task.generate or Generate.model_construct()
    is_worked = bool(task.generate and task.generate.read == "final_answer")
    reasons = is_worked and (not entry.prompt or entry.score == "support")
    # A sample that is cut shorter than a long answer could not bear out its end.
    if (
        entry.compare == "sentences"
        or reasons
        or not (entry.prompt or _shows_short_answers(prompt))
    ):
        max_tokens, query = generate.max_tokens, query.but(structured=False)
    return query.but(
        samples=task.samples.indirect,
        max_tokens=max_tokens,
        reasons=reasons,
        # Sentences are always scored by their support, and have no agreement beside it.
        support=entry.score == "support" and entry.compare != "sentences",
        compare=entry.compare,
        check=entry.check,
    )


def _shows_short_answers(prompt: Messages) -> bool:
    examples = [turn["content"] for turn in prompt if turn["role"] == "assistant"]
    return bool(examples) and all(len(one.split()) <= _WORDS_OF_A_SHORT_ANSWER for one in examples)


def _generating_prompt(task: TaskFile, place: str) -> Messages:
    if not task.generate:
        raise UserError(f"{place} is missing, and there is no `generate` to follow. Add one.")
    count = str(task.generate.per_round or task.generate.count)
    return [t | {"content": t["content"].replace("{count}", count)} for t in task.generate.prompt]


def _stated_confidence(task: TaskFile, where: str) -> Query:
    if not task.confidence_prompt or _CONFIDENCE in task.direct:
        raise UserError(
            f"{where}: `stated_confidence` needs a `confidence_prompt` that asks for a number "
            f"from 0 to 100, and no query named {_CONFIDENCE}. Mend the task."
        )
    place = f"{where}: `confidence_prompt`"
    check_placeholders(task.confidence_prompt, _IN_QUERIES - _FROM_THE_KEY, {"item", "list"}, place)
    return Query(name=_CONFIDENCE, form="direct", prompt=task.confidence_prompt, stated=True)
