"""How numbers and dates are written for people."""

from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

DEFAULT_DECIMALS = 3
MAX_DECIMALS = 10
SUPERSCRIPT_TRANSLATION = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# Dates are days since Excel's day zero, so that a report can compare them with its cells.
EXCEL_EPOCH = datetime(1899, 12, 30)


def format_exact(value: float) -> str:
    """A value from the data, with as many digits as it takes to tell it from its neighbours."""
    return repr(float(value) + 0.0).removesuffix(".0")


def format_rounded(value: float, decimals: int) -> str:
    """Round as school and Excel do: 0.0625 is 0.063, where Python's own formats give 0.062."""
    exact = Decimal(f"{value:.14g}")  # drops binary noise, which would tip a half the wrong way
    result = exact.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, Context(prec=400))
    return f"{result if result else abs(result):f}"


def format_percent(fraction: float) -> str:
    """100.0% means every row, and 0.0% none."""
    return (
        format_rounded(100 * fraction if fraction in (0, 1) else min(max(100 * fraction, 0.1), 99.9), 1) + "%"
    )


def format_date(days: float) -> str:
    moment = EXCEL_EPOCH + timedelta(seconds=round(days * 86400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def format_significant(value: float) -> str:
    """A result that stands alone, to four digits or the nearest whole number: 0.01235, 12.35, 12,346."""
    decimals = max(0, 3 - Decimal(value).adjusted())
    return f"{Decimal(format_rounded(value, decimals)).normalize(Context(prec=400)):,f}"


def format_row_count(rows: float) -> str:
    """A number of rows, which has a fraction where rows are shared among branches."""
    return f"{Decimal(format_rounded(rows, 2)).normalize():,f}"


def format_scientific(value: float, decimals: int) -> str:
    digits, power = f"{value:.{decimals}e}".split("e")
    return f"{digits}×10{str(int(power)).translate(SUPERSCRIPT_TRANSLATION)}"
