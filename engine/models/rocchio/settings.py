from dataclasses import dataclass

from engine.messages import Message, message, verbatim
from engine.models.settings import (
    BooleanSetting,
    ChoiceSetting,
    FloatSetting,
    IntegerSetting,
    NameSetting,
    Settings,
    SettingSection,
    setting,
)


def _has_feedback(settings: "RocchioSettings") -> bool:
    return settings.feedback != "none"


def _feedback_weight_setting(label: Message, help_text: Message) -> FloatSetting:
    return FloatSetting(label, help_text, maximum=1000, enabled_when=_has_feedback)


@dataclass(frozen=True, kw_only=True)
class RocchioSettings(Settings):
    beta: float = setting(
        1.0,
        FloatSetting(
            message("Own class (β)"),
            message("How much a class’s own rows count in its centroid."),
            1e-6,
            1000,
        ),
    )
    gamma: float = setting(
        0.0,
        FloatSetting(
            message("Other classes (γ)"),
            message("How much of the other rows’ mean is taken off a centroid."),
            maximum=1000,
            candidate_values=(0.0, 0.05, 0.15, 0.25, 0.5, 0.75, 1.0),
        ),
    )
    feedback: str = setting(
        "none",
        ChoiceSetting(
            message("Relevance feedback"),
            message(
                "Moves a query towards the relevant rows and ranks all rows anew, "
                "in the last steps of the working."
            ),
            {"none": message("None"), "rocchio": message("Rocchio"), "ide_dec_hi": message("Ide dec-hi")},
        ),
    )
    query_row: int | None = setting(
        None,
        IntegerSetting(
            message("Query row"),
            message(
                "The query’s place in the table, from 1. "
                "Automatic takes the first row with no class, or else the last row."
            ),
            1,
            1_048_576,
            none_label=message("Automatic"),
            enabled_when=_has_feedback,
        ),
    )
    relevant: str = setting(
        "",
        NameSetting(
            message("Relevant class"),
            message("Its rows are relevant to the query, and the rows of the other classes are not."),
            message("The first class"),
            enabled_when=_has_feedback,
        ),
    )
    feedback_alpha: float = setting(
        1.0, _feedback_weight_setting(message("Query (α)"), message("How much the query itself counts."))
    )
    feedback_beta: float = setting(
        0.75, _feedback_weight_setting(message("Relevant (β)"), message("How much the relevant rows count."))
    )
    feedback_gamma: float = setting(
        0.15,
        _feedback_weight_setting(
            message("Not relevant (γ)"), message("How much the other rows count against it.")
        ),
    )
    tf: str = setting(
        "count",
        ChoiceSetting(
            message("Term frequency"),
            message("What a term’s count in a row becomes."),
            {"count": message("The count"), "log": message("1 + ln(count)"), "binary": message("1 or 0")},
            section=SettingSection.CONVENTIONS,
        ),
    )
    idf: str = setting(
        "ln(n/df)",
        ChoiceSetting(
            message("Inverse document frequency"),
            message("A term’s weight, from the n training rows and the df of them that have it."),
            {rule: verbatim(rule) for rule in ("ln(n/df)", "log2(n/df)", "log10(n/df)", "ln(n/df)+1")}
            | {"none": message("None")},
            section=SettingSection.CONVENTIONS,
        ),
    )
    unit_length: bool = setting(
        True,
        BooleanSetting(
            message("Unit length"),
            message(
                "Divides each row’s vector by its length, so that a long text "
                "counts no more than a short one."
            ),
            section=SettingSection.CONVENTIONS,
        ),
    )
