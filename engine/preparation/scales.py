"""Recognising the categories that are usually meant as a scale, such as low, medium and high."""

from collections.abc import Collection

from engine.data.parsing import variant_key

# Each scale runs from its lowest level. A bar parts the words for one level.
_SCALES = (
    "none|no,very low,low|lo,medium|med|mid|middle|moderate|average|normal,high|hi,very high|vhigh",
    "xxs,xs,s,m,l,xl,xxl|2xl,xxxl|3xl",
    "tiny,small,medium|med,large|big,extra large|huge",
    "very poor|very bad,poor|bad,fair|average|ok,good,very good,excellent",
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "very dissatisfied,dissatisfied,neutral,satisfied,very satisfied",
    "never,rarely|seldom,sometimes|occasionally,often|frequently,usually,always",
    "none,mild,moderate,severe,critical",
    "cold,cool,mild,warm,hot",
    "child,youth|young,middle aged|middle|adult,senior|old|elderly",
    "short,medium,long|tall",
    "light,medium,heavy",
    "weak,moderate|medium,strong",
    "bronze,silver,gold,platinum,diamond",
    "无,很低|极低,低|较低|偏低,中|中等|正常|一般,高|较高|偏高,很高|极高",
    "小,中,大,特大",
    "差|不及格,及格|合格,中|中等|一般,良|良好|好,优|优秀|非常好",
    "无,轻|轻度,中|中度,重|重度",
    "少年,青年,中年,老年",
    "从不,很少,有时|偶尔,经常,总是",
    "非常不满意,不满意,一般,满意,非常满意",
    "非常不同意,不同意,中立|一般,同意,非常同意",
    "小学,初中,高中,大专|专科,本科,硕士,博士",
)
_MIN_LEVELS = 3  # two categories can be cut in only one way


def suggest_order(categories: Collection[str]) -> tuple[str, ...] | None:
    """Return the categories from the lowest if they are levels of a usual scale, or else None."""
    if not _MIN_LEVELS <= len(categories) <= 8:
        return None
    keys = {name: variant_key(name.replace("_", " ").replace("-", " ")) for name in categories}
    for scale in _SCALES:
        ranks = {word: rank for rank, level in enumerate(scale.split(",")) for word in level.split("|")}
        if len({ranks[key] for key in keys.values() if key in ranks}) == len(categories):
            return tuple(sorted(categories, key=lambda name: ranks[keys[name]]))
    return None
