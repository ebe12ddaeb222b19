"""Dates as day numbers, by arithmetic alone, since no two databases share their date functions.

The years begin in March here, so that a leap day is the last of its year. Five months from March on have
153 days, four years have 1,461, and four centuries 146,097.
"""

from engine.export.text.sql.query import RowQuery

_DAYS_BEFORE_EPOCH = 693_899  # from 1 March of the year 0 to Excel's day 0


def first_of_month_sql(query: RowQuery, months: str) -> str:
    """Return the day on which a month begins. The name `months` counts from January of the year 0."""
    year = f"FLOOR(({months} - 2) / 12e0)"
    leap_days = f"FLOOR({year} / 4e0) - FLOOR({year} / 100e0) + FLOOR({year} / 400e0)"
    day_of_year = f"FLOOR((153 * ({months} - 2 - 12 * {year}) + 2) / 5e0)"
    return query.number(f"365 * {year} + {leap_days} + {day_of_year} - {_DAYS_BEFORE_EPOCH}")


def months_and_day_sql(query: RowQuery, days: str) -> tuple[str, str]:
    """Return a date's month, counted from January of the year 0, and its day of that month."""
    day = f"FLOOR({days}) + {_DAYS_BEFORE_EPOCH}"
    century = query.number(f"FLOOR((4 * ({day}) + 3) / 146097e0)")
    day_of_century = f"{day} - FLOOR(146097 * {century} / 4e0)"
    year = query.number(f"FLOOR((4 * ({day_of_century}) + 3) / 1461e0)")
    day_of_year = query.number(f"{day_of_century} - FLOOR(1461 * {year} / 4e0)")
    month = f"FLOOR((5 * {day_of_year} + 2) / 153e0)"
    return (
        query.number(f"1200 * {century} + 12 * {year} + {month} + 2"),
        query.number(f"{day_of_year} - FLOOR((153 * {month} + 2) / 5e0) + 1"),
    )
