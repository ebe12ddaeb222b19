"""Each method beside scikit-learn's, under the same settings, on rows that neither was trained on."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, discriminant_analysis, linear_model, multiclass, naive_bayes, neighbors, svm
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import engine
from engine.data.column import ColumnRole
from tests.support.tables import table_of

SETS = ["iris", "wine", "breast_cancer", "digits"]
Knn, Lda, Qda = (
    neighbors.KNeighborsClassifier,
    discriminant_analysis.LinearDiscriminantAnalysis,
    discriminant_analysis.QuadraticDiscriminantAnalysis,
)


def scaled(peer):
    return make_pipeline(StandardScaler(), peer)


def logistic(**settings):
    return linear_model.LogisticRegression(
        **{"solver": "newton-cholesky", "tol": 1e-10, "max_iter": 500} | settings
    )


PEERS = {
    "knn": ("knn", {}, scaled(Knn())),
    "knn-manhattan": (
        "knn",
        {"metric": "manhattan", "weights": "distance"},
        scaled(Knn(p=1, weights="distance")),
    ),
    "knn-minkowski": (
        "knn",
        {"metric": "minkowski", "k": 3, "scaling": "range"},
        make_pipeline(MinMaxScaler(), Knn(3, p=3)),
    ),
    "knn-chebyshev": ("knn", {"metric": "chebyshev"}, scaled(Knn(metric="chebyshev"))),
    "knn-cosine": ("knn", {"metric": "cosine", "scaling": "none"}, Knn(metric="cosine")),
    "radius": (
        "radius-neighbours",
        {"radius": 14, "weights": "distance"},
        scaled(neighbors.RadiusNeighborsClassifier(14, weights="distance")),
    ),
    "nearest-mean": ("nearest-mean", {}, scaled(neighbors.NearestCentroid())),
    "gaussian": ("naive-bayes", {"variance": "population", "var_smoothing": 1e-9}, naive_bayes.GaussianNB()),
    "multinomial": (
        "naive-bayes",
        {"numbers": "multinomial", "alpha": 0.5},
        naive_bayes.MultinomialNB(alpha=0.5),
    ),
    "bernoulli": (
        "naive-bayes",
        {"numbers": "bernoulli", "alpha": 1, "binarize": 2},
        naive_bayes.BernoulliNB(binarize=2),
    ),
    "lda": ("lda", {"variance": "population"}, scaled(Lda(solver="lsqr"))),
    "qda": ("qda", {"variance": "population", "shrinkage": 0.1}, scaled(Qda(reg_param=0.1))),
    "softmax": ("logistic", {}, scaled(logistic())),
    "unscaled-logistic": ("logistic", {"scaling": "none", "l2": 10}, logistic(C=0.1)),
    "one-vs-rest": (
        "logistic",
        {"multiclass": "one_vs_rest"},
        scaled(multiclass.OneVsRestClassifier(logistic())),
    ),
    "rbf": ("svm", {}, scaled(svm.SVC(break_ties=True))),
    "linear": (
        "svm",
        {"kernel": "linear", "c": 0.5},
        scaled(svm.SVC(kernel="linear", C=0.5, break_ties=True)),
    ),
    "polynomial": (
        "svm",
        {"kernel": "polynomial", "degree": 2},
        scaled(svm.SVC(kernel="poly", degree=2, coef0=1, break_ties=True)),
    ),
}


@cache
def split(name):
    """A little noise breaks the ties among neighbours, which scikit-learn leaves to chance."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    order = np.argsort(y, kind="stable")  # so that both list the classes alike
    x, y = (
        x[order] + np.random.default_rng(0).uniform(0, 0.3 if name == "digits" else 1e-4, x.shape),
        y[order],
    )
    is_tested = np.arange(len(y)) % 3 == 2
    parts = [(x[rows], y[rows].astype(str)) for rows in (~is_tested, is_tested)]
    return [
        (x, y, table_of(**{f"x{place}": values for place, values in enumerate(x.T)}, y=y)) for x, y in parts
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("peer", PEERS)
def test_the_same_answers(peer, name):
    (x, y, table), (new_x, _, new_table) = split(name)
    method, settings, theirs = PEERS[peer]
    if peer == "radius" and name == "digits":
        settings, theirs = (
            settings | {"radius": 50},
            scaled(neighbors.RadiusNeighborsClassifier(50, weights="distance")),
        )
    ours, theirs = engine.train(table, method, settings=settings), theirs.fit(x, y)
    assert list(ours.predict(new_table)) == list(theirs.predict(new_x))
    if ours.has_probabilities:
        assert ours.predict_proba(new_table) == pytest.approx(theirs.predict_proba(new_x), abs=1e-6)
    elif method == "svm":
        scores = ours.predict_encoded(ours.data.schema.encode(new_table)).scores
        decided = theirs.decision_function(new_x)
        # Where a machine's f is all but 0, its vote can go either way.
        assert (
            np.quantile(np.abs(scores[:, 1] - decided if decided.ndim == 1 else scores - decided), 0.99)
            < 0.01
        )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize(("l1", "l2"), [(3, 0), (1, 1)])
def test_sparse_weights(name, l1, l2):
    (x, y, table), (new_x, _, new_table) = split(name)
    ours = engine.train(table, "logistic", settings={"l1": l1, "l2": l2})
    theirs = scaled(
        logistic(
            solver="saga", C=1 / (l1 + l2), l1_ratio=l1 / (l1 + l2), tol=1e-8, max_iter=50_000, random_state=0
        )
    ).fit(x, y)
    assert ours.predict_proba(new_table) == pytest.approx(theirs.predict_proba(new_x), abs=1e-4)
    assert ((np.array(ours.to_json()["weights"]) == 0) == (theirs[-1].coef_ == 0)).all()


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbours_predict_a_number(weights):
    (x, _, table), (new_x, _, new_table) = split("wine")
    ours = engine.train(
        table.with_role("x0", ColumnRole.TARGET).with_role("y", ColumnRole.IGNORED),
        "knn",
        settings={"weights": weights},
    )
    theirs = scaled(neighbors.KNeighborsRegressor(weights=weights)).fit(x[:, 1:], x[:, 0])
    assert ours.predict(new_table) == pytest.approx(theirs.predict(new_x[:, 1:]))


def test_categories_are_counted_alike():
    x, y = datasets.load_digits(return_X_y=True)
    codes = (x[:, 18:23] // 6).astype(int)
    table = table_of(
        **{f"x{place}": [f"v{code}" for code in column] for place, column in enumerate(codes.T)},
        y=y.astype(str),
    )
    ours = engine.train(table, "naive-bayes", settings={"alpha": 1})
    assert ours.predict_proba(table) == pytest.approx(
        naive_bayes.CategoricalNB().fit(codes, y).predict_proba(codes)
    )


def test_rocchio_has_the_same_tf_idf():
    x, y = datasets.load_digits(return_X_y=True)
    x = x[:, x.any(axis=0)]
    table = engine.Table.from_frame(pd.DataFrame(x).add_prefix("x").assign(y=y.astype(str)))
    ours = engine.train(table, "rocchio", settings={"idf": "ln(n/df)+1", "tf": "log"})
    vectors = TfidfTransformer(smooth_idf=False, sublinear_tf=True).fit_transform(x).toarray()
    centroids = np.array([vectors[y == digit].mean(axis=0) for digit in range(10)])
    cosines = vectors @ centroids.T / np.linalg.norm(centroids, axis=1)
    assert ours.predict_encoded(ours.data.x).scores == pytest.approx(cosines)
