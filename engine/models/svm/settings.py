from dataclasses import dataclass

from engine.messages import message
from engine.models.common.settings import SCALING_SETTING
from engine.models.settings import ChoiceSetting, FloatSetting, IntegerSetting, Settings, setting


@dataclass(frozen=True, kw_only=True)
class SvmSettings(Settings):
    kernel: str = setting(
        "rbf",
        ChoiceSetting(
            message("Kernel"),
            message(
                "How alike two rows count as. A linear kernel gives straight "
                "boundaries, the others curved ones."
            ),
            {
                "linear": message("Linear"),
                "polynomial": message("Polynomial"),
                "rbf": message("RBF (Gaussian)"),
            },
        ),
    )
    margin: str = setting(
        "soft",
        ChoiceSetting(
            message("Margin"),
            message(
                "A soft margin lets rows lie inside it, at a cost. "
                "A hard one needs classes that can be separated."
            ),
            {"soft": message("Soft"), "hard": message("Hard")},
        ),
    )
    c: float = setting(
        1.0,
        FloatSetting(
            message("Cost (C)"),
            message(
                "What a row inside the margin costs. More gives a narrower margin that follows the rows."
            ),
            1e-6,
            1e9,
            candidate_values=(0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0),
            enabled_when=lambda settings: settings.margin == "soft",
        ),
    )
    gamma: float | None = setting(
        None,
        FloatSetting(
            message("Gamma (γ)"),
            message(
                "More makes each row’s reach shorter. Automatic is 1 over the sum of the columns’ variances."
            ),
            1e-30,
            1e30,
            none_label=message("Automatic"),
            candidate_values=(None, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0),
            enabled_when=lambda settings: settings.kernel != "linear",
        ),
    )
    degree: int = setting(
        3,
        IntegerSetting(
            message("Degree"),
            message("The power of the polynomial (γ·x·s + r)."),
            1,
            6,
            enabled_when=lambda settings: settings.kernel == "polynomial",
        ),
    )
    coef0: float = setting(
        1.0,
        FloatSetting(
            message("Constant (r)"),
            message("The constant in the polynomial (γ·x·s + r)."),
            maximum=1e6,
            enabled_when=lambda settings: settings.kernel == "polynomial",
        ),
    )
    scaling: str = setting("standard", SCALING_SETTING)
