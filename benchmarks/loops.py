"""The loops of naive.cpp as a Python programmer writes them for numba."""

import numpy as np
from numba import njit


@njit
def wythoff(n):
    w = np.zeros((n, n), np.bool_)
    for a in range(n):
        for b in range(n):
            win = False
            for k in range(1, b + 1):
                if not w[a, b - k]:
                    win = True
                    break
            if not win:
                for k in range(1, a + 1):
                    if not w[a - k, b]:
                        win = True
                        break
            if not win:
                for k in range(1, min(a, b) + 1):
                    if not w[a - k, b - k]:
                        win = True
                        break
            w[a, b] = win
    return w


@njit
def squares(n):
    w = np.zeros(n, np.bool_)
    for a in range(n):
        k = 1
        while k * k <= a:
            if not w[a - k * k]:
                w[a] = True
                break
            k += 1
    return w


@njit
def knight(n):
    w = np.zeros((n, n), np.bool_)
    for a in range(n):
        for b in range(n):
            w[a, b] = (
                (a >= 2 and b >= 1 and not w[a - 2, b - 1])
                or (a >= 1 and b >= 2 and not w[a - 1, b - 2])
                or (a >= 3 and not w[a - 3, b])
                or (b >= 5 and not w[a, b - 5])
            )
    return w


@njit
def euclid(n):
    w = np.zeros((n, n), np.bool_)
    for a in range(1, n):
        for b in range(1, n):
            for x in range(a - b, -1, -b):
                if not w[x, b]:
                    w[a, b] = True
                    break
            for y in range(b - a, -1, -a):
                if not w[a, y]:
                    w[a, b] = True
                    break
    return w
