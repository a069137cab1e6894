"""Fit resources/flower_prior_*.json: how sure to be, before a gallery has its own evidence.

python -m resources.training.train_flower_priors

Galleries of many sizes are drawn from the development half of Oxford 102, and asked about its other pictures.
"""

import numpy as np
from rich.progress import track

from benchmarks import datasets
from caviar_app.domains import Domain, load_domain
from caviar_app.pictures import load_picture
from caviar_app.ranking import Ranker, References
from caviar_app.ranking.trials import Trial, run_trial
from resources.training.priors import save_prior

GALLERIES, QUESTIONS = 400, 30
CLASS_COUNTS = (1, 2, 3, 5, 10, 20, 40, 80, 80, 102, 102)
REFERENCE_COUNTS = (1, 1, 1, 2, 3, 5, 5, 8)
GUIDED_SHARE = 0.25


def described(domain: Domain) -> np.ndarray:
    """Species x picture x (as fitted, as if pointed at) x vector."""

    def both(path) -> list[np.ndarray]:
        picture = load_picture(path)
        model = domain.fit(picture, [], None).model
        return [domain.describe(picture, model, guided).vector for guided in (False, True)]

    return np.array([[both(path) for path in paths] for paths in track(datasets.oxford102("development").values())])


def simulated_trials(kind: type[Ranker], vectors: np.ndarray, unrelated: float) -> list[Trial]:
    random, trials = np.random.default_rng(0), []
    for _ in range(GALLERIES):
        species = random.permutation(len(vectors))[: random.choice(CLASS_COUNTS)]
        pictures = random.permutation(vectors.shape[1])
        # One gallery in three is uneven.
        counts = random.choice(REFERENCE_COUNTS, len(species) if random.random() < 1 / 3 else 1) * np.ones(
            len(species), int
        )
        enrolled = np.vstack([vectors[each, pictures[:count], 0] for each, count in zip(species, counts, strict=True)])
        ranker = kind(References(enrolled, np.repeat(np.arange(len(species)), counts)))
        for truth in random.integers(len(species), size=QUESTIONS):
            query = vectors[
                species[truth], random.choice(pictures[counts[truth] :]), int(random.random() < GUIDED_SHARE)
            ]
            trials.append(run_trial(ranker, query, truth, unrelated))
    return trials


def main() -> None:
    for features, duplicate in (("deep", 0.95), ("classic", 0.9997)):
        domain = load_domain("flower", features)
        vectors = described(domain)
        first, second = vectors[:, 0, 0], vectors[:, 1, 0]
        # The closeness that the best of ten wrong classes reaches by chance.
        unrelated = round(float(np.quantile((first @ second.T)[~np.eye(len(first), dtype=bool)], 0.9)), 3)
        trials = {kind.name: simulated_trials(kind, vectors, unrelated) for kind in domain.rankers}
        save_prior(f"flower_prior_{features}.json", trials, unrelated, duplicate)


if __name__ == "__main__":
    main()
