import sqlite3
from contextlib import closing


def selected(expression, columns):
    """What SQLite makes of the expression for each row. Columns are lists, with None for a gap."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE cases ({names})")
        marks = ", ".join("?" * len(columns))
        database.executemany(f"INSERT INTO cases VALUES ({marks})", zip(*columns.values(), strict=True))
        return [answer for (answer,) in database.execute(f"SELECT {expression} FROM cases ORDER BY rowid")]


def columns_of(table):
    """As a database would hold them, with dates as ISO text."""
    return {
        column.name: [
            None
            if column.gaps[row]
            else float(column.values[row])
            if column.kind == "number"
            else column.text(row)
            for row in range(len(table))
        ]
        for column in table.columns
    }
