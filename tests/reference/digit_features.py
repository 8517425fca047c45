"""The 132 digit features, one pixel at a time."""

import numpy as np
from scipy import ndimage


def sees_ink(ink, row, column, down, right):
    while 0 <= row < ink.shape[0] and 0 <= column < ink.shape[1]:
        if ink[row, column]:
            return True
        row, column = row + down, column + right
    return False


def concavity(ink, row, column):
    sides = [sees_ink(ink, row, column, *step) for step in [(-1, 0), (0, 1), (1, 0), (0, -1)]]
    if sum(sides) == 2:
        return next((i for i in range(4) if sides[i] and sides[(i + 1) % 4]), None)
    if sum(sides) == 3:
        return 4 + sides.index(False)
    if sum(sides) == 4:
        corners = [sees_ink(ink, row, column, down, right) for down in (-1, 1) for right in (-1, 1)]
        return 8 if all(corners) else 9 + corners.index(False)
    return None


def digit_features(image):
    ink = ndimage.zoom(image.astype(np.float32), 2, order=1) >= 100
    ink = ink[ndimage.find_objects(ink.astype(int))[0]]
    dy, dx = (ndimage.sobel(ink.astype(float), axis, mode="constant") for axis in (0, 1))
    concavities, contours, pixels = np.zeros((6, 13)), np.zeros((6, 8)), np.zeros((6, 2))
    for (row, column), inked in np.ndenumerate(ink):
        zone = 2 * (3 * row // ink.shape[0]) + 2 * column // ink.shape[1]
        pixels[zone, int(inked)] += 1
        if inked and (dy[row, column] or dx[row, column]):
            contours[zone, round(np.arctan2(dy[row, column], dx[row, column]) * 4 / np.pi) % 8] += 1
        if not inked and (kind := concavity(ink, row, column)) is not None:
            concavities[zone, kind] += 1
    shares = [c / np.maximum(c.sum(1, keepdims=True), 1) for c in (concavities, contours, pixels)]
    return np.concatenate([shares[0].ravel(), shares[1].ravel(), shares[2][:, 1]])
