"""Judges sounds with NumPy and SciPy, which share no code with abuild.

    spur FILE HZ         the loudest line but the tone's own, in dB of full scale
    sweep FILE HZ_PER_S  the same for a sweep from 0 Hz, over short windows
    snr SOURCE FILE      the signal-to-noise ratio in dB

It reads one such request a line, and answers each in a line.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile


def read(path: str) -> tuple[int, NDArray[np.float64]]:
    rate, samples = wavfile.read(path)
    return rate, samples / 32768


def loudest(samples: NDArray[np.float64], rate: int, low: float, high: float) -> float:
    lobe = 8 * rate / len(samples)
    window = np.kaiser(len(samples), 20)
    levels = np.abs(np.fft.rfft(samples * window)) * 2 / window.sum()
    hertz = np.fft.rfftfreq(len(samples), 1 / rate)
    if low < rate / 2:
        levels = levels[(hertz < low - lobe) | (hertz > high + lobe)]
    return float(20 * np.log10(max(levels.max(), 1e-10)))


def spur(path: str, hertz: str) -> float:
    rate, samples = read(path)
    return loudest(samples[rate // 4 : -rate // 4], rate, float(hertz), float(hertz))


def sweep(path: str, speed: str) -> float:
    rate, samples = read(path)
    size, per_frame = rate // 10, float(speed) / rate
    starts = range(size, len(samples) - 2 * size, size // 2)
    return max(loudest(samples[i : i + size], rate, i * per_frame, (i + size) * per_frame) for i in starts)


def snr(source: str, path: str) -> float:
    want, got = read(source)[1], read(path)[1]
    return float(10 * np.log10(np.sum(want**2) / np.sum((got[: len(want)] - want) ** 2)))


judges: dict[str, Callable[[str, str], float]] = {"spur": spur, "sweep": sweep, "snr": snr}
for line in sys.stdin:
    name, *arguments = line.split()
    print(judges[name](*arguments), flush=True)
