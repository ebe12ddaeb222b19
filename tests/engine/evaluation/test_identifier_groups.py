"""The rows of one identifier stay in one fold, whatever the column's role."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.preprocessing.groups import find_row_groups

CUSTOMERS = 200


def snapshots(name, identifiers, **other_columns):
    """Three nearly equal rows for each customer, whose class is the toss of a coin."""
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(CUSTOMERS, 4)).repeat(3, axis=0) + rng.normal(0, 0.01, (3 * CUSTOMERS, 4))
    frame = pd.DataFrame(traits).add_prefix("trait ")
    frame[name] = np.repeat(identifiers, 3)
    frame = frame.assign(**other_columns)
    frame["left"] = rng.choice(["yes", "no"], CUSTOMERS).repeat(3)
    return engine.Table.from_frame(frame.sample(frac=1, random_state=0).reset_index(drop=True))


def forest_accuracy(table):
    return engine.evaluate(engine.train(table, "random-forest", settings={"trees": 20}), "cv:5").accuracy


@pytest.mark.parametrize("role", ["label", "ignored", "input"])
@pytest.mark.parametrize("identifiers", [7 * np.arange(CUSTOMERS), [f"C{n:04}" for n in range(CUSTOMERS)]])
def test_three_snapshots_of_each_customer_do_not_lift_a_forest(role, identifiers):
    table = snapshots("CustomerID", identifiers).with_role("CustomerID", role)
    assert find_row_groups(table).identifiers == ("CustomerID",)
    assert forest_accuracy(table) < 0.62  # three standard errors above a coin


def test_without_the_identifier_the_same_rows_do_lift_it():
    table = snapshots("batch", np.zeros(CUSTOMERS))
    assert forest_accuracy(table) > 0.9


@pytest.mark.parametrize("role", ["ignored", "input"])
@pytest.mark.parametrize("name", ["postcode", "ZIP code", "state", "region_id", "product"])
def test_a_plain_category_makes_no_groups(name, role):
    table = snapshots(name, [f"N{n}-4AB" for n in range(CUSTOMERS)]).with_role(name, role)
    assert find_row_groups(table) is None


def test_a_household_stays_together_though_a_finer_identifier_repeats_too():
    rows = np.arange(3 * CUSTOMERS)
    table = snapshots("household_id", np.arange(CUSTOMERS), customer_id=rows - (rows % 30 == 1))
    assert forest_accuracy(table) < 0.62


def test_an_identifier_that_cuts_across_the_customers_does_not_chain_them():
    products = np.random.default_rng(1).integers(60, size=3 * CUSTOMERS)
    table = snapshots("customer_id", np.arange(CUSTOMERS), product_id=products)
    assert len(set(find_row_groups(table).codes)) == CUSTOMERS


def test_a_company_with_several_rows_stays_together():
    assert forest_accuracy(snapshots("company", 10_000 + 7 * np.arange(CUSTOMERS))) < 0.62
