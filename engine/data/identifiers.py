"""Telling a column that identifies people or things, as an employee number does, from an input."""

import re

import numpy as np

from engine.data.column import Column, ColumnKind
from engine.data.column_names import name_words

_PERSON = (
    "applicant|account|acct|borrower|client|cust|customer|driver|emp|employee|household|member|participant"
    "|passenger|patient|person|player|respondent|staff|student|subject|subscriber|user|visitor|worker"
)
_THING = (
    "application|booking|card|case|claim|contract|invoice|loan|mobile|order|phone|policy|record|reference"
    "|roll|row|sample|serial|ticket|transaction"
)
_CHINESE_PERSON = "客户|顾客|用户|会员|员工|职工|学生|考生|患者|病人|受试者|账户"
# The next three are matched with the words of a name.
# It names someone who may well have many rows.
_PERSON_ID_NAME = re.compile(
    rf"(.+ )?({_PERSON}) ?(id|no|nr|num|number|code|key|name|#)|id ({_PERSON})"
    rf"|({_CHINESE_PERSON}) ?(id|号|号码|编号|编码|代码|名|名称|姓名)"
    r"|.*(学号|工号|卡号|账号|证号|病历号|住院号)"
)
# It may instead name a category by its code, as "product id" does.
_ID_NAME = re.compile(
    r"id|no|nr|#|index|row|key|uid|uuid|guid|ssn|e ?mail|(tele)?phone|(full |first |last )?name|surname"
    r"|company|firm|msisdn|imei"
    rf"|.+ (id|no|uuid)|id .+|(.+ )?({_THING}) ?(id|no|nr|num|number|#)|(?!subject$)({_PERSON})"
    rf"|{_CHINESE_PERSON}|.*(序号|编号|单号|手机号|手机号码|流水号|电话|姓名)|.*[^a-z]id"
)
# It names a place, which is a category however many there are.
_PLACE_NAME = re.compile(
    r"(.+ )?(post(al)? ?(code)?|zip ?(code)?|state|province|county|region|district|city|country)( (id|no))?"
    r"|.*(邮编|邮政编码|(地区|区域|省份|城市)编号)"
)
_CODE = re.compile(r"[A-Za-z_#/.-]*[0-9][A-Za-z0-9_#/.-]*")
_MIN_PEOPLE = 5  # fewer that repeat are the categories of an exercise
_MAX_CATEGORIES = 20
_MAX_ROWS_PER_ID = 12  # a year of monthly snapshots


def is_identifier(column: Column) -> bool:
    """Return whether a column looks like an identifier, whatever its role.

    The values may be in any order, have gaps and repeat, as they do with several snapshots of each customer.
    """
    if column.kind in (ColumnKind.DATE, ColumnKind.TIME):
        return False
    words = name_words(column.name)
    if _PLACE_NAME.fullmatch(words):
        return False
    if column.kind is ColumnKind.TEXT and _holds_codes(column):
        return True
    if not has_identifier_name(column) and not _holds_long_numbers(column):
        return False
    known = column.non_missing_values
    if (known % 1).any():
        return False
    distinct_count = len(np.unique(known))
    if 2 * distinct_count > len(known):
        return True
    if _PERSON_ID_NAME.fullmatch(words):
        return distinct_count >= _MIN_PEOPLE
    return distinct_count > _MAX_CATEGORIES and (
        words == "id" or len(known) <= _MAX_ROWS_PER_ID * distinct_count
    )


def has_identifier_name(column: Column) -> bool:
    words = name_words(column.name)
    return bool(_PERSON_ID_NAME.fullmatch(words) or _ID_NAME.fullmatch(words))


def _holds_codes(column: Column) -> bool:
    """Return whether a text column has a different word in each row, or only codes such as C-1042."""
    if len(column.labels) == len(column.non_missing_values):
        return not any(" " in label for label in column.labels)
    return all(map(_CODE.fullmatch, column.labels))


def _holds_long_numbers(column: Column) -> bool:
    """Return whether all the numbers have the same length, of eleven digits or more, as card numbers do."""
    if column.kind is not ColumnKind.NUMBER:
        return False
    known = column.non_missing_values
    if len(known) <= 5 or not 1e10 <= known.min() <= known.max() < 1e20:
        return False
    return len(str(int(known.min()))) == len(str(int(known.max())))
