# Written by scripts/make-stubs.
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, SupportsIndex

import numpy
from numpy.typing import ArrayLike, NDArray

class NeighborSearch:
    def __init__(self, rows: numpy.ndarray, n_neighbors: SupportsIndex) -> None: ...
    def find(
        self, queries: numpy.ndarray, groups: tuple[ArrayLike, ArrayLike] | None
    ) -> tuple[NDArray[numpy.float64], NDArray[numpy.int64]]: ...
    def last_engine(self) -> str: ...
    @property
    def n_neighbors(self) -> int: ...

class VoteSearch:
    MAX_MEMBERS: ClassVar[int] = 65534
    def __init__(self, votes: ArrayLike) -> None: ...
    def find(
        self,
        queries: ArrayLike,
        n_neighbors: SupportsIndex,
        groups: tuple[ArrayLike, ArrayLike] | None,
    ) -> tuple[NDArray[numpy.float64], NDArray[numpy.int64]]: ...

class NeighborPool:
    def __init__(
        self,
        rows: numpy.ndarray,
        labels: ArrayLike,
        weights: ArrayLike | None,
        n_classes: SupportsIndex,
        features: Sequence[ArrayLike],
        n_neighbors: Sequence[SupportsIndex],
        distance_weighted: Sequence[bool],
    ) -> None: ...
    def last_engines(self) -> list[str]: ...
    def mean_probabilities(
        self,
        queries: numpy.ndarray,
        groups: tuple[ArrayLike, ArrayLike] | None,
        member_weights: ArrayLike,
    ) -> NDArray[numpy.float64]: ...
    def probabilities(
        self, queries: numpy.ndarray, groups: tuple[ArrayLike, ArrayLike] | None
    ) -> NDArray[numpy.float64]: ...
    def probabilities32(
        self, queries: numpy.ndarray, groups: tuple[ArrayLike, ArrayLike] | None
    ) -> NDArray[numpy.float32]: ...
    def votes(
        self, queries: numpy.ndarray, groups: tuple[ArrayLike, ArrayLike] | None
    ) -> NDArray[numpy.uint16]: ...

class QdcPool:
    def __init__(
        self,
        rows: numpy.ndarray,
        codes: ArrayLike,
        weights: ArrayLike | None,
        n_classes: SupportsIndex,
        subspaces: Sequence[ArrayLike],
        regularization: float,
    ) -> None: ...
    def outputs(
        self,
        rows: numpy.ndarray,
        probabilities: bool,
        groups: ArrayLike | None,
        training_groups: ArrayLike | None,
    ) -> numpy.ndarray: ...
    def summed(self, rows: numpy.ndarray, member_weights: ArrayLike) -> NDArray[numpy.float64]: ...

class ParzenPool:
    def __init__(
        self,
        rows: numpy.ndarray,
        codes: ArrayLike,
        weights: ArrayLike | None,
        n_classes: SupportsIndex,
        subspaces: Sequence[ArrayLike],
    ) -> None: ...
    def choose_bandwidths(
        self,
        rows: numpy.ndarray,
        codes: ArrayLike,
        weights: ArrayLike,
        groups: ArrayLike | None,
        training_groups: ArrayLike | None,
    ) -> NDArray[numpy.float64]: ...
    def outputs(
        self,
        rows: numpy.ndarray,
        probabilities: bool,
        groups: ArrayLike | None,
        training_groups: ArrayLike | None,
        bandwidths: ArrayLike,
    ) -> numpy.ndarray: ...
    def summed(
        self, rows: numpy.ndarray, member_weights: ArrayLike, bandwidths: ArrayLike
    ) -> NDArray[numpy.float64]: ...

class TreePool:
    def __init__(self, n_features: SupportsIndex, n_classes: SupportsIndex) -> None: ...
    def add(
        self,
        left: ArrayLike,
        right: ArrayLike,
        features: ArrayLike,
        thresholds: ArrayLike,
        missing_left: ArrayLike,
        values: ArrayLike,
        codes: ArrayLike,
    ) -> None: ...
    def add_grown(self, left: ArrayLike, features: ArrayLike, thresholds: ArrayLike) -> None: ...
    def outputs(self, rows: ArrayLike, probabilities: bool) -> numpy.ndarray: ...
    def summed(self, rows: ArrayLike, member_weights: ArrayLike) -> NDArray[numpy.float64]: ...

class AdditiveTrees:
    def __init__(
        self,
        n_features: SupportsIndex,
        base: ArrayLike,
        split_counts: ArrayLike,
        tree_outputs: ArrayLike,
        features: ArrayLike,
        thresholds: ArrayLike,
        children: ArrayLike,
        missing_left: ArrayLike,
        zero_missing: ArrayLike,
        level_counts: ArrayLike,
        levels: ArrayLike,
        values: ArrayLike,
    ) -> None: ...
    def leaves(self, rows: Any) -> NDArray[numpy.int32]: ...
    def raw_scores(self, rows: Any) -> NDArray[numpy.float64]: ...

class Objective:
    @staticmethod
    def from_confusion(
        function: Callable,
        probabilities: numpy.ndarray,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
        maximized: bool,
    ) -> Objective: ...
    @staticmethod
    def from_function(
        function: Callable,
        n_members: SupportsIndex,
        maximized: bool,
        weighted: bool,
        min_size: SupportsIndex,
    ) -> Objective: ...
    @staticmethod
    def from_pairs(
        pair_values: ArrayLike,
        votes: ArrayLike,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
        compound: bool,
        maximized: bool,
    ) -> Objective: ...
    @staticmethod
    def log_loss(
        probabilities: numpy.ndarray,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
        floor: float,
    ) -> Objective: ...
    def __init__(
        self,
        name: str,
        outputs: numpy.ndarray,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
    ) -> None: ...
    def value(self, member_weights: ArrayLike) -> float: ...
    @property
    def maximized(self) -> bool: ...
    @property
    def runs_python(self) -> bool: ...

class FixedRule:
    __members__: ClassVar[dict[str, FixedRule]]
    maximum: ClassVar[FixedRule]
    median: ClassVar[FixedRule]
    minimum: ClassVar[FixedRule]
    product: ClassVar[FixedRule]
    sum: ClassVar[FixedRule]
    def __index__(self) -> int: ...
    def __init__(self, value: SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class PairRule:
    __members__: ClassVar[dict[str, PairRule]]
    majority: ClassVar[PairRule]
    sum: ClassVar[PairRule]
    def __index__(self) -> int: ...
    def __init__(self, value: SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class VoteTable:
    def predict(self, votes: ArrayLike, proba: bool) -> numpy.ndarray: ...

class BehaviorSpace:
    def __init__(
        self,
        combinations: ArrayLike,
        starts: ArrayLike,
        labels: ArrayLike,
        weights: ArrayLike,
        n_classes: SupportsIndex,
        cautious: bool,
    ) -> None: ...
    def overrule(self, votes: ArrayLike, answers: numpy.ndarray) -> numpy.ndarray: ...

class LinearModel:
    def __init__(self, coefficients: numpy.ndarray, intercepts: ArrayLike) -> None: ...
    def predict(self, features: numpy.ndarray, proba: bool) -> numpy.ndarray: ...

class TupleVotes:
    def __init__(
        self,
        votes: ArrayLike,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
        order: SupportsIndex,
    ) -> None: ...
    def transform(self, votes: ArrayLike) -> NDArray[numpy.uint16]: ...

class TupleProbabilities:
    def __init__(
        self,
        votes: ArrayLike,
        truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
        order: SupportsIndex,
    ) -> None: ...
    def apply_extreme(self, rule: FixedRule, votes: ArrayLike, proba: bool) -> numpy.ndarray: ...
    def transform(self, votes: ArrayLike) -> NDArray[numpy.float64]: ...

class CodeCriterion:
    __members__: ClassVar[dict[str, CodeCriterion]]
    diversity: ClassVar[CodeCriterion]
    hamming: ClassVar[CodeCriterion]
    def __index__(self) -> int: ...
    def __init__(self, value: SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class DecodingLoss:
    __members__: ClassVar[dict[str, DecodingLoss]]
    exponential: ClassVar[DecodingLoss]
    hamming: ClassVar[DecodingLoss]
    hinge: ClassVar[DecodingLoss]
    logistic: ClassVar[DecodingLoss]
    squared: ClassVar[DecodingLoss]
    def __index__(self) -> int: ...
    def __init__(self, value: SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class Decoder:
    def __init__(self, code: ArrayLike, loss: DecodingLoss) -> None: ...
    def predict(self, outputs: ArrayLike) -> NDArray[numpy.uint16]: ...
    def predict_proba(self, outputs: ArrayLike, sharpness: float) -> NDArray[numpy.float64]: ...

def active_isa() -> str: ...
def all_finite(rows: numpy.ndarray) -> bool: ...
def apply_fixed_rule(
    rule: FixedRule, probabilities: numpy.ndarray, member_weights: ArrayLike | None, proba: bool
) -> numpy.ndarray: ...
def available_memory() -> float: ...
def compound_diversity(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None], measure: str
) -> float: ...
def count_behaviors(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> tuple[
    NDArray[numpy.int64], NDArray[numpy.int64], NDArray[numpy.uint16], NDArray[numpy.float64]
]: ...
def count_confusions(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> tuple[NDArray[numpy.int64], NDArray[numpy.float64]]: ...
def cross_fit_tuples(
    folds: Sequence[tuple[ArrayLike, tuple[ArrayLike, SupportsIndex, ArrayLike | None]]],
    order: SupportsIndex,
    on_votes: bool,
) -> tuple[NDArray[numpy.int64], NDArray[numpy.float64], float]: ...
def design_code(
    n_classes: SupportsIndex, n_columns: SupportsIndex, seed: SupportsIndex
) -> NDArray[numpy.int8]: ...
def encode_labels(
    labels: numpy.ndarray, keys: numpy.ndarray, key_codes: ArrayLike
) -> tuple[NDArray[numpy.uint16], NDArray[numpy.int64]]: ...
def ensemble_diversity(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None], measure: str
) -> float: ...
def evolve_code(
    n_classes: SupportsIndex,
    n_columns: SupportsIndex,
    criterion: CodeCriterion,
    population_size: SupportsIndex,
    n_generations: SupportsIndex,
    mutation_probability: float,
    seed: SupportsIndex,
) -> tuple[NDArray[numpy.int8], NDArray[numpy.float64]]: ...
def exhaustive_search(
    problem: tuple[
        Objective,
        Objective | None,
        tuple[SupportsIndex, SupportsIndex, ArrayLike | None, float],
        Callable[[int, int], None] | None,
    ],
) -> tuple: ...
def find_improper_probabilities(probabilities: numpy.ndarray, tolerance: float) -> int | None: ...
def fit_logistic(
    features: numpy.ndarray,
    target: ArrayLike,
    weights: ArrayLike | None,
    n_classes: SupportsIndex,
    C: float,
    period: SupportsIndex,
) -> tuple[NDArray[numpy.float64], NDArray[numpy.float64], int, bool]: ...
def fold_product(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None], order: SupportsIndex
) -> VoteTable: ...
def fold_rule(
    votes: ArrayLike,
    truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
    order: SupportsIndex,
    on_votes: bool,
    coefficients: ArrayLike,
    intercepts: ArrayLike,
) -> VoteTable: ...
def genetic_search(
    problem: tuple[
        Objective,
        Objective | None,
        tuple[SupportsIndex, SupportsIndex, ArrayLike | None, float],
        Callable[[int, int], None] | None,
    ],
    pareto: bool,
    population_size: SupportsIndex,
    n_generations: SupportsIndex,
    crossover_probability: float,
    mutation_probability: float | None,
    seed: SupportsIndex,
) -> tuple: ...
def greedy_search(
    problem: tuple[
        Objective,
        Objective | None,
        tuple[SupportsIndex, SupportsIndex, ArrayLike | None, float],
        Callable[[int, int], None] | None,
    ],
    n_rounds: SupportsIndex,
    replace: bool,
    rank: bool,
    n_bags: SupportsIndex,
    bag_fraction: float,
    seed: SupportsIndex,
) -> tuple: ...
def grow_forests(
    rows: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike | None,
    groups: ArrayLike,
    n_classes: SupportsIndex,
    n_teams: SupportsIndex,
    split_features: Sequence[SupportsIndex],
    max_rows: SupportsIndex,
    seed: SupportsIndex,
    asked: ArrayLike,
) -> tuple[
    list[list[tuple[NDArray[numpy.int32], NDArray[numpy.int32], NDArray[numpy.float32]]]],
    list[NDArray[numpy.float64]],
    NDArray[numpy.float32],
]: ...
def hash_samples(
    outputs: numpy.ndarray, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> NDArray[numpy.uint64]: ...
def interpolate(
    rows: numpy.ndarray, knots: ArrayLike, values: ArrayLike
) -> NDArray[numpy.float32]: ...
def laplace_feature_sums(
    metric: tuple[ArrayLike, SupportsIndex, bool],
    queries: ArrayLike,
    panels: ArrayLike,
    factors: ArrayLike,
) -> NDArray[numpy.float64]: ...
def laplace_matrix(
    metric: tuple[ArrayLike, SupportsIndex, bool],
    queries: ArrayLike,
    panels: ArrayLike,
    n_rows: SupportsIndex,
) -> NDArray[numpy.float32]: ...
def laplace_sums(
    metric: tuple[ArrayLike, SupportsIndex, bool],
    queries: ArrayLike,
    panels: ArrayLike,
    coefficients: ArrayLike,
) -> NDArray[numpy.float64]: ...
def majority_vote(
    votes: ArrayLike, member_weights: ArrayLike | None, n_classes: SupportsIndex, proba: bool
) -> numpy.ndarray: ...
def max_threads() -> int: ...
def mean_kappa(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> float: ...
def member_accuracies(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> NDArray[numpy.float64]: ...
def most_probable_classes(probabilities: numpy.ndarray) -> NDArray[numpy.uint16]: ...
def most_reliable_vote(votes: ArrayLike, reliability: ArrayLike, proba: bool) -> numpy.ndarray: ...
def multiply(left: numpy.ndarray, right: ArrayLike) -> NDArray[numpy.float32]: ...
def normalize_scores(scores: ArrayLike) -> NDArray[numpy.float64]:
    """
    Non-negative scores to probabilities with exact ties, in place if possible.
    """

def oracle_accuracy(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> float: ...
def pairwise_confusion(
    votes: ArrayLike,
    truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None],
    order: SupportsIndex,
    rule: PairRule,
) -> VoteTable: ...
def pairwise_diversity(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None], measure: str
) -> NDArray[numpy.float64]: ...
def pairwise_kappa(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> NDArray[numpy.float64]: ...
def require_memory(n_bytes: float, what: str) -> None: ...
def require_tuples(n_members: SupportsIndex, order: SupportsIndex) -> None: ...
def sum_by_class(
    probabilities: numpy.ndarray, target: ArrayLike, weights: ArrayLike | None
) -> tuple[NDArray[numpy.float64], float]: ...
def summarize_diversity(
    votes: ArrayLike, truth: tuple[ArrayLike, SupportsIndex, ArrayLike | None]
) -> tuple[list[float], float, list[float], list[int]]: ...
def supported_isas() -> list[str]: ...
def use_isa(name: str) -> None: ...
def use_neighbor_engine(name: str) -> None: ...
def vote_scores(
    n_members: SupportsIndex, positions: ArrayLike, values: ArrayLike, intercepts: ArrayLike
) -> VoteTable: ...
def whitening(covariance: ArrayLike) -> NDArray[numpy.float64]: ...

LAPLACE_PANEL_ROWS: int = 16
MAX_CLASSES: int = 65535
MEASURES: tuple = (
    "disagreement",
    "double_fault",
    "q",
    "correlation",
    "entropy",
    "kohavi_wolpert",
    "interrater_agreement",
    "difficulty",
    "generalized",
    "coincident_failure",
)
PROBABILITY_OBJECTIVES: tuple = (
    "error",
    "balanced_error",
    "log_loss",
    "brier",
    "roc_auc",
    "accuracy",
    "balanced_accuracy",
    "average_precision",
)
SUM_TOLERANCE: float = 0.05
TREES_PER_TEAM: int = 3
VOTE_OBJECTIVES: tuple = (
    "vote_error",
    "pcm_error",
    "disagreement",
    "double_fault",
    "q",
    "correlation",
    "entropy",
    "kohavi_wolpert",
    "interrater_agreement",
    "difficulty",
    "generalized",
    "coincident_failure",
    "compound_disagreement",
    "compound_double_fault",
    "compound_q",
    "compound_correlation",
    "compound_entropy",
    "compound_kohavi_wolpert",
    "compound_interrater_agreement",
    "compound_difficulty",
    "compound_generalized",
    "compound_coincident_failure",
)
