"""Made-up scenes with a known answer, from real photos."""

import cv2
import numpy as np

from caviar_app.domains.flower.rose import Rose
from caviar_app.pictures import PictureSource, load_picture


def pasted_disc(flower: PictureSource, backdrop: PictureSource, random: np.random.Generator) -> tuple[np.ndarray, Rose]:
    """The middle of one photo as a disc, two fifths to three fifths as wide as the other, laid anywhere on it."""
    front, back = load_picture(flower), load_picture(backdrop)
    scene = back.sample(back.box, 2 * back.width, 2 * back.height)
    radius = round(min(scene.shape[:2]) * random.uniform(0.2, 0.3))
    x, y = (int(random.integers(radius, side - radius)) for side in scene.shape[1::-1])
    disc = front.sample(front.box.square(min(front.width, front.height)), 2 * radius, 2 * radius)
    inside = cv2.circle(np.zeros(disc.shape[:2], np.uint8), (radius, radius), radius, 1, cv2.FILLED) > 0
    scene[y - radius : y + radius, x - radius : x + radius][inside] = disc[inside]
    return scene, Rose(x, y, radius, radius)


def among_another_species(pictures: dict[str, list], number: int) -> dict[str, tuple[np.ndarray, Rose]]:
    """Picture `number` of each species, pasted on the same picture of some other."""
    random, names = np.random.default_rng(number), list(pictures)
    others = [names[(index + random.integers(1, len(names))) % len(names)] for index in range(len(names))]
    return {
        name: pasted_disc(pictures[name][number], pictures[other][number], random)
        for name, other in zip(names, others, strict=True)
    }


def twelve_megapixels(source: PictureSource) -> bytes:
    """A photo enlarged to 4000 x 3000, with grain so that the JPEG is as heavy as a camera's."""
    picture = load_picture(source)
    pixels = picture.sample(picture.box, 4000, 3000) + np.random.default_rng(0).normal(0, 5, (3000, 4000, 1))
    return cv2.imencode(".jpg", pixels.clip(0, 255).astype(np.uint8)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 93])[
        1
    ].tobytes()
