"""132 features of a handwritten digit: concavities, contour directions and ink, in six zones.

They follow the outline of Oliveira, Sabourin, Bortolozzi and Suen (2002), not its details.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

Masks = NDArray[np.bool_]

_INK_LEVEL = 100
_ZONE_ROWS, _ZONE_COLUMNS = 3, 2
_N_ZONES = _ZONE_ROWS * _ZONE_COLUMNS
_N_CONCAVITIES, _N_DIRECTIONS = 13, 8
_IMAGES_PER_BATCH = 512

# Steps as (rows, columns): up, right, down, left; then the diagonals.
_SIDES = ((-1, 0), (0, 1), (1, 0), (0, -1))
_DIAGONALS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def digit_features(images: ArrayLike) -> NDArray[np.float32]:
    """78 concavity shares, 48 contour shares and 6 ink shares for each grey image (0 to 255)."""
    stack = np.asarray(images)
    if stack.ndim != 3 or not stack.size:
        raise ValueError(f"images must have shape (images, height, width); got {stack.shape}.")
    starts = range(0, len(stack), _IMAGES_PER_BATCH)
    return np.concatenate([_features(stack[start : start + _IMAGES_PER_BATCH]) for start in starts])


def _features(images: NDArray[Any]) -> NDArray[np.float32]:
    # Images go on the last axis, so that a step between pixels moves whole vectors.
    ink = np.ascontiguousarray((_doubled(images) > _INK_LEVEL).transpose(1, 2, 0))
    rows, columns = _bands(ink.any(axis=1), _ZONE_ROWS), _bands(ink.any(axis=0), _ZONE_COLUMNS)
    inside = (rows >= 0)[:, None] & (columns >= 0)
    zones = (
        rows[:, None] * _ZONE_COLUMNS + columns + _N_ZONES * np.arange(len(images), dtype=np.int32)
    )
    shares = [
        _shares(zones, _concavities(ink), inside & ~ink, _N_CONCAVITIES),
        _shares(zones, _directions(ink), ink, _N_DIRECTIONS),
        _shares(zones, ink.view(np.int8), inside, 2)[:, 1::2],
    ]
    return np.hstack(shares, dtype=np.float32)


def _doubled(images: NDArray[Any]) -> NDArray[np.float32]:
    """Bilinear zoom, as one matrix product for each axis."""
    tall, wide = (ndimage.zoom(np.eye(size), (2, 1), order=1) for size in images.shape[1:])
    return np.asarray(tall @ images.astype(np.float64) @ wide.T, dtype=np.float32)


def _bands(inked: Any, n_bands: int) -> NDArray[np.int32]:
    """Each line's band within its image's span of ink, or -1 outside it."""
    first = inked.argmax(axis=0)
    span = len(inked) - inked[::-1].argmax(axis=0) - first
    offset = np.arange(len(inked))[:, None] - first
    return np.where((offset >= 0) & (offset < span), offset * n_bands // span, -1).astype(np.int32)


def _sees_ink(ink: Masks, step: tuple[int, int]) -> Masks:
    """Whether a ray from each pixel in this direction meets ink."""
    down, right = step
    if not down:
        return _sees_ink(ink.swapaxes(0, 1), (right, 0)).swapaxes(0, 1)
    seen = ink.copy(order="K")
    flipped = seen[::-down, :: -right or 1]
    shift, width = abs(right), ink.shape[1]
    for row in range(1, len(flipped)):
        flipped[row, shift:] |= flipped[row - 1, : width - shift]
    return seen


def _concavity_of(rays: int) -> int:
    """The bin of a pixel whose bits tell which rays meet ink, sides then diagonals; or -1."""
    hit = [side for side in range(4) if rays >> side & 1]
    if len(hit) == 2:
        return next((side for side in hit if (side + 1) % 4 in hit), -1)
    if len(hit) == 3:
        return 4 + next(side for side in range(4) if side not in hit)
    if len(hit) == 4:
        return next((9 + diagonal for diagonal in range(4) if not rays >> 4 + diagonal & 1), 8)
    return -1


def _concavities(ink: Masks) -> NDArray[np.int8]:
    rays = np.zeros(ink.shape, dtype=np.uint8)
    for bit, step in enumerate(_SIDES + _DIAGONALS):
        rays += _sees_ink(ink, step) * np.uint8(1 << bit)
    return np.array([_concavity_of(pattern) for pattern in range(256)], dtype=np.int8)[rays]


def _directions(ink: Masks) -> NDArray[np.int8]:
    """The Sobel gradient's direction in eighths of a turn, or -1 where there is none."""
    padded = np.pad(ink.view(np.int8), ((1, 1), (1, 1), (0, 0)))
    across = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    along = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    dy, dx = np.mgrid[-4:5, -4:5]
    eighths = np.round(np.arctan2(dy, dx) / (np.pi / 4)) % _N_DIRECTIONS
    table = np.where(dy | dx, eighths, -1).astype(np.int8).ravel()
    return table[(across[2:] - across[:-2] + 4) * 9 + (along[:, 2:] - along[:, :-2] + 4)]


def _shares(
    zones: NDArray[np.int32], bins: NDArray[np.int8], where: Masks, n_bins: int
) -> NDArray[np.float64]:
    counted, n_images = where & (bins >= 0), zones.shape[2]
    counts = np.bincount(
        zones[counted] * n_bins + bins[counted], minlength=n_images * _N_ZONES * n_bins
    )
    by_zone = counts.reshape(n_images, _N_ZONES, n_bins)
    return (by_zone / np.maximum(by_zone.sum(axis=2, keepdims=True), 1)).reshape(n_images, -1)
