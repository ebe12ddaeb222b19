"""The formulas with which a blank of a worksheet marks itself, by the same allowance as practice."""

from collections.abc import Sequence

from engine.classroom.grading import Tolerance

RIGHT_SIGN, WRONG_SIGN = "✓", "✗"
_FIRST_DATE = 10959  # 1 January 1930, the earliest day that a typed fraction is taken for


def parse_number_formula(cell: str) -> str:
    """The cell as a number. A fraction that cannot be a date, such as 15/17, arrives as text."""
    bar = f'FIND("/",{cell})'
    fraction = f"VALUE(LEFT({cell},{bar}-1))/VALUE(MID({cell},{bar}+1,20))"
    return f'IF(ISNUMBER({cell}),{cell},IFERROR({fraction},IFERROR(VALUE({cell}),"")))'


def grade_number_formula(cell: str, number: str, allowance: Tolerance) -> str:
    """`number` holds `number_read`. A typed 5/12 may have become 12 May, 5 December or May 2012."""
    value, coarse, fine = (
        f"{each:.15G}" for each in (allowance.value, allowance.coarse_margin, allowance.fine_margin)
    )
    margin = f"IF(ROUND({number},{allowance.min_decimals})={number},{coarse},{fine})"
    day, month, year = f"DAY({number})", f"MONTH({number})", f"MOD(YEAR({number}),100)"
    fractions = (f"{month}/{day}", f"{day}/{month}", f"IF({day}=1,{month}/MAX({year},1),{month}/{day})")
    as_a_date = ",".join(f"ABS({fraction}-({value}))<={fine}" for fraction in fractions)
    is_a_date = f"AND({number}>={_FIRST_DATE},{number}=INT({number}))"
    is_right = f"IF(ABS({number}-({value}))<={margin},TRUE,IF({is_a_date},OR({as_a_date}),FALSE))"
    return _mark(cell, f"IFERROR({is_right},FALSE)")


def grade_choice_formula(cell: str, right_options: Sequence[str]) -> str:
    """The options are cells, since the user's text never goes into a formula."""
    return _mark(cell, f"OR({','.join(f'EXACT({cell},{option})' for option in right_options)})")


def _mark(cell: str, is_right: str) -> str:
    return f'IFERROR(IF({cell}="","",IF({is_right},"{RIGHT_SIGN}","{WRONG_SIGN}")),"{WRONG_SIGN}")'
