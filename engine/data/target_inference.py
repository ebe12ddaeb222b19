"""Choosing the column to predict, and finding its rivals where the choice is doubtful."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_names import name_words
from engine.data.limits import MAX_CLASSES, MAX_HOMEWORK_ROWS
from engine.messages import Message, message

_FEW_CLASS_CODES = 20  # more whole numbers than this are classes only if their name or their spread says so
_MIN_ROWS_PER_CODE = 5
_ROWS_CHECKED_FIRST = 1000
_MAX_RIVALS = 3
# The patterns are matched with the words of a name.
_COUNT_NAME = re.compile(
    r"counts?|cnt|n|freq(uency)?|people|persons|cases|(number|no) of (people|cases|rows)"
    r"|人数|频数|频次|计数|个数|例数|样本数|样本量"
)
_TARGET_NAME = re.compile(
    r"(class|label|target|outcome)( (label|class|variable|code|id))?|y|类别|分类|标签|类标|结果|目标|目标变量"
)
_OUTCOME_NAME = re.compile(
    r"((is|has|was|will|did) )?"
    r"(churn(ed)?|attrition|exited|left|default(ed)?|fraud(ulent)?|surviv(ed|al)|died|death( event)?"
    r"|approved|approval|admit(ted)?|accepted|passed|purchased|bought|converted|clicked|subscribed|deposit"
    r"|respon(se|ded)|cancell?ed|readmitted|spam|diagnosis|disease|result|decision|species|loan status)"
    r"( (flag|label|status))?|default payment.*"
    r"|.{0,4}(流失|违约|离职|逾期|欺诈|患病|录取|存活|幸存)(标志|标记|标签|情况)?"
    r"|是否(购买|通过|合格|批准|转化|点击|复购)|诊断|品种|.{1,4}结果"
)
_NUMERIC_OUTCOME_NAME = re.compile(
    r"((sale|selling|house) )?price|sales|revenue|profit|salary|charges|价格|房价|售价|销量|销售额|利润|薪资"
)
_CLASS_NAME = re.compile(
    r"(.+ )?(class|label|category|type|code|species|digit|letter|cluster)( id)?"
    r"|.*(类别|分类|标签|类型|种类|代码)"
)
_QUANTITY_NAME = re.compile(
    r"\b(age|tenure|years?|months?|weeks?|days?|hours?|minutes?|counts?|number|num|n|quantity|qty|total"
    r"|amount|score|marks?|points|percent|rate|size|value|price|sales)\b|[龄数量分率额价年月天]"
)
_OUTCOME_PAIRS = frozenset(
    frozenset(pair.split("/"))
    for pair in (
        *("pass/fail", "passed/failed", "good/bad", "win/lose", "win/loss", "won/lost", "success/failure"),
        *("approved/rejected", "approved/denied", "approved/declined", "accepted/rejected", "accept/reject"),
        *("benign/malignant", "positive/negative", "alive/dead", "survived/died", "healthy/sick", "spam/ham"),
        *("stayed/left", "stayed/churned", "retained/churned", "fraud/legit", "paid/default"),
        *("合格/不合格", "及格/不及格", "通过/未通过", "通过/不通过", "通过/拒绝", "批准/拒绝", "成功/失败"),
        *(
            "好/坏",
            "良性/恶性",
            "阳性/阴性",
            "存活/死亡",
            "流失/未流失",
            "流失/留存",
            "在职/离职",
            "违约/正常",
        ),
    )
)


class _Evidence(IntEnum):
    """What marks a column as the outcome, from the weakest sign to the strongest."""

    NONE = 0
    VALUES = 1  # such as pass and fail
    OUTCOME_NAME = 2  # such as "churn"
    TARGET_NAME = 3  # such as "class"


def could_be_classes(column: Column) -> bool:
    """Return whether a number column looks like class codes, such as 0 and 1, or 1 to 26 for the letters."""
    known = column.non_missing_values
    first = known[:_ROWS_CHECKED_FIRST]  # they rule out most measurements without sorting the column
    if (first % 1).any() or len(np.unique(first)) > MAX_CLASSES or (known % 1).any():
        return False
    codes, counts = np.unique(known, return_counts=True)
    if len(codes) <= _FEW_CLASS_CODES:
        return True
    if len(codes) > MAX_CLASSES or 2 * len(codes) > len(known):
        return False
    words = name_words(column.name)
    if _CLASS_NAME.fullmatch(words):
        return True
    # Codes run from 0 or 1 without a gap, and lack the thin tails of a count or a measurement.
    is_consecutive = codes[0] in (0, 1) and codes[-1] - codes[0] == len(codes) - 1
    is_even = counts.mean() >= _MIN_ROWS_PER_CODE and 4 * np.quantile(counts, 0.1) >= counts.mean()
    return bool(is_consecutive and is_even and not _QUANTITY_NAME.search(words))


def could_be_counts(column: Column) -> bool:
    """Return whether a column's name and numbers suggest that it says how many rows each row stands for."""
    if column.kind is not ColumnKind.NUMBER or not _COUNT_NAME.fullmatch(name_words(column.name)):
        return False
    known = column.non_missing_values
    return not (known % 1).any() and bool(known.min(initial=0) >= 0)


def infer_target(columns: Sequence[Column]) -> tuple[str | None, Message | None]:
    """Return the name of the likeliest target, if any, and the reason if the choice is doubtful."""
    candidates = _find_candidates(columns)
    if not candidates:
        return None, None
    last = candidates[-1]
    marked = _find_marked(candidates)
    if marked and marked[0] is not last and _overrules_last(marked[0], candidates):
        return marked[0].name, message(
            "“{name}” looks like the outcome, so it was taken as the target rather than “{last}”.",
            name=marked[0].name,
            last=last.name,
        )
    if _holds_classes(last):
        return last.name, _doubt_about_last(candidates, marked)
    if len(candidates) > 1 and _is_numeric_outcome(last, candidates):
        return last.name, message(
            "“{name}” looks like the outcome, so that number is predicted.", name=last.name
        )
    if others := _rank_unmarked(candidates):
        return others[0].name, message(
            "“{last}” holds quantities rather than classes, so “{name}” was taken as the target.",
            last=last.name,
            name=others[0].name,
        )
    if len(candidates) < 2:
        return None, None
    return last.name, message("No column holds classes, so the number “{name}” is predicted.", name=last.name)


def find_rival_targets(columns: Sequence[Column]) -> list[str]:
    """Return a few columns that may be meant in place of a doubtful target, likeliest first.

    There are none if the target is not in doubt, or if the user chose it.
    """
    target = next((column for column in columns if column.role is ColumnRole.TARGET), None)
    if target is None or target.role_reason is None:
        return []
    candidates = _find_candidates(columns)
    ranked = [*_find_marked(candidates), *candidates[-1:], *_rank_unmarked(candidates)]
    names = dict.fromkeys(column.name for column in ranked if column is not target)
    return list(names)[:_MAX_RIVALS]


def _find_candidates(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that could be predicted, in the table's order."""
    candidates = [
        column
        for column in columns
        if column.role in (ColumnRole.INPUT, ColumnRole.TARGET)
        and column.kind in (ColumnKind.NUMBER, ColumnKind.CATEGORY)
    ]
    if len(candidates) > 2 and could_be_counts(candidates[-1]) and candidates[-2].kind is ColumnKind.CATEGORY:
        candidates.pop()  # a table of counts has its class before them
    elif candidates and _could_name_classes(columns[-1], candidates):
        candidates.append(columns[-1])
    return candidates


def _could_name_classes(column: Column, candidates: list[Column]) -> bool:
    """Return whether a column that was taken for an identifier holds the classes, as "species id" may."""
    if column.role is not ColumnRole.LABEL or column.role_set_by_user or column.kind is ColumnKind.TEXT:
        return False
    if len(np.unique(column.non_missing_values)) * _MIN_ROWS_PER_CODE > len(column):
        return False
    has_rival = any(other.kind is ColumnKind.CATEGORY or _has_two_values(other) for other in candidates)
    return _holds_classes(column) and (bool(_CLASS_NAME.fullmatch(name_words(column.name))) or not has_rival)


def _holds_classes(column: Column) -> bool:
    if column.kind is not ColumnKind.NUMBER:
        return len(column.labels) <= MAX_CLASSES
    return could_be_classes(column) and len(np.unique(column.values)) < len(column)


def _has_two_values(column: Column) -> bool:
    if column.kind is not ColumnKind.NUMBER:
        return len(column.categories) == 2
    known = column.non_missing_values
    return bool(((known == 0) | (known == 1)).all() and 0 < known.sum() < len(known))


def _has_target_name(column: Column, candidates: list[Column]) -> bool:
    words = name_words(column.name)
    if words == "y":  # beside x, it is a coordinate
        return all(other.name.casefold() != "x" for other in candidates)
    return bool(_TARGET_NAME.fullmatch(words))


def _weigh_evidence(column: Column, candidates: list[Column]) -> _Evidence:
    if _has_target_name(column, candidates):
        evidence = _Evidence.TARGET_NAME
    elif _OUTCOME_NAME.fullmatch(name_words(column.name)):
        evidence = _Evidence.OUTCOME_NAME
    elif len(column.labels) == 2 and frozenset(map(str.casefold, column.labels)) in _OUTCOME_PAIRS:
        evidence = _Evidence.VALUES
    else:
        return _Evidence.NONE
    varies = len(np.unique(column.non_missing_values)) > 1
    return evidence if varies and _holds_classes(column) else _Evidence.NONE


def _find_marked(candidates: list[Column]) -> list[Column]:
    """Return the columns of classes that are marked as the outcome: the surest first, then from the right."""
    evidence = {column: _weigh_evidence(column, candidates) for column in reversed(candidates)}
    return sorted(filter(evidence.get, evidence), key=lambda column: -evidence[column])


def _overrules_last(marked: Column, candidates: list[Column]) -> bool:
    """Return whether a column is marked clearly enough to be preferred to the last one."""
    last = candidates[-1]
    evidence = _weigh_evidence(marked, candidates)
    if not _holds_classes(last):
        return evidence > _Evidence.VALUES or not _is_numeric_outcome(last, candidates)
    if _weigh_evidence(last, candidates) >= _Evidence.OUTCOME_NAME:
        return False  # the passengers' "class" does not overrule "survived"
    if len(last) <= MAX_HOMEWORK_ROWS:  # an exercise has its answer last, and inputs such as good and bad
        return evidence is _Evidence.TARGET_NAME
    return evidence > _Evidence.VALUES or not _has_two_values(last)


def _is_numeric_outcome(column: Column, candidates: list[Column]) -> bool:
    if column.kind is not ColumnKind.NUMBER or len(column) <= MAX_HOMEWORK_ROWS:
        return False
    return _has_target_name(column, candidates) or bool(
        _NUMERIC_OUTCOME_NAME.fullmatch(name_words(column.name))
    )


def _rank_unmarked(candidates: list[Column]) -> list[Column]:
    """Return the columns that may hold the classes though nothing marks them, likeliest first."""
    categories = [
        column
        for column in reversed(candidates)
        if column.kind is ColumnKind.CATEGORY and len(column.categories) > 1 and _holds_classes(column)
    ]
    first = list(filter(_holds_classes, candidates[:1]))  # where many classic data sets keep their classes
    if not candidates or len(candidates[0]) <= MAX_HOMEWORK_ROWS:
        return [*categories, *first]
    if not categories and first:
        return first
    numbers = (column for column in reversed(candidates) if column.kind is ColumnKind.NUMBER)
    return [*filter(_has_two_values, categories), *categories, *first, *filter(_has_two_values, numbers)]


def _doubt_about_last(candidates: list[Column], marked: list[Column]) -> Message | None:
    """Return why the last column may not be the target although it could hold classes, or else None."""
    last = candidates[-1]
    if len(last) <= MAX_HOMEWORK_ROWS or (marked and marked[0] is last):
        return None
    may_be_quantity = last.kind is ColumnKind.NUMBER and not (
        _has_two_values(last) or _CLASS_NAME.fullmatch(name_words(last.name))
    )
    has_categories = any(column.kind is ColumnKind.CATEGORY for column in candidates)
    if marked or (may_be_quantity and has_categories):
        return message(
            "“{name}” was taken as the target because it comes last, but another column may be meant.",
            name=last.name,
        )
    return None
