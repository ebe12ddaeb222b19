"""What Excel demands of a workbook, and LibreOffice forgives. conftest.py checks every one written."""

import re
from itertools import accumulate, combinations
from zipfile import ZipFile

from lxml import etree
from openpyxl.worksheet.cell_range import CellRange

LITERAL = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")*)\"""")
ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")


def excel_length(text):
    return len(ESCAPE.sub("?", text).encode("utf-16-le")) // 2


def faults_in_workbook(path):
    faults = []
    with ZipFile(path) as package:
        for name in package.namelist():
            if not name.endswith((".xml", ".rels", ".vml")):
                continue
            try:
                root = etree.fromstring(package.read(name), etree.XMLParser(huge_tree=True))
            except etree.XMLSyntaxError as error:
                faults.append(f"{name} is ill-formed: {error}")
                continue
            faults += [f"{name}: {fault}" for fault in faults_in_part(root)]
    return faults


def faults_in_part(root):
    for formula in root.iter("{*}f", "{*}formula", "{*}formula1"):
        yield from faults_in_formula(formula.text or "")
    for text in root.iter("{*}t", "{*}v"):
        if text.text and len(text.text) > 10_000 and excel_length(text.text) > 32_767:
            yield "a cell has more than 32,767 characters"
    for cell in root.iterfind(".//{*}c/{*}v"):
        if cell.text in ("nan", "inf", "-inf", "True", "False") and cell.getparent().get("t") != "str":
            yield f"a cell stores {cell.text}"
    ranges = [CellRange(each) for rule in root.iter("{*}ignoredError") for each in rule.get("sqref").split()]
    for one, other in combinations(ranges, 2):
        if not one.isdisjoint(other):
            yield f"the ignored errors {one} and {other} overlap"


def faults_in_formula(formula):
    if len(formula) < 128:
        return
    if excel_length(formula) > 8192:
        yield "a formula has more than 8,192 characters"
    if any(excel_length(literal.replace('""', '"')) > 255 for literal in LITERAL.findall(formula)):
        yield "a formula has a literal of more than 255 characters"
    bare = LITERAL.sub("", formula)
    if max(accumulate((sign == "(") - (sign == ")") for sign in bare), default=0) > 64:
        yield "a formula has more than 64 levels"
