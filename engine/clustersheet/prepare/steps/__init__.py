"""The steps that prepare the cases, in the order in which they are taken."""

from clustersheet.prepare.pipeline import ScalingRule, Step
from clustersheet.prepare.steps.centering import CenterCases
from clustersheet.prepare.steps.indicators import Indicators
from clustersheet.prepare.steps.missing_codes import MissingCodes
from clustersheet.prepare.steps.ranks import Ranks
from clustersheet.prepare.steps.scales import ScaleScores
from clustersheet.prepare.steps.standardize import Standardize
from clustersheet.prepare.steps.transforms import Transforms
from clustersheet.prepare.steps.word_scores import WordScores

# From the columns that were read to the variables, in the units in which they are reported.
SCORING_STEPS: list[Step] = [WordScores, MissingCodes, ScaleScores, Indicators]
# From those to what is clustered. These are fitted on the cases that are used.
SCALING_STEPS: list[type[ScalingRule]] = [Transforms, CenterCases, Ranks, Standardize]
