"""Synthetic captures, in the shapes that instruments save."""

import numpy as np
import pytest

import hopnet

SECONDS = -2e-3 + 1e-4 * np.arange(40)
VOLTS = np.column_stack([np.sin(np.arange(40)), np.linspace(-5, 7, 40)]).round(3)


def lines(form, times=SECONDS, volts=VOLTS):
    return "".join(form.format(t, a, b) + "\n" for t, (a, b) in zip(times, volts, strict=True))


PLAIN = "{:.6e},{:.3e},{:.3e}"
SETTINGS = ["Record Length,40,Points", "Sample Interval,1e-4,s", "Source,CH1,", *[",,"] * 37]
SHAPES = {
    "rigol": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-3.0e-03,1.0e-04,\n" + lines("{},{},{},", range(10, 50)),
        "CH1",
    ),
    "keysight": ("x-axis,1,2\nsecond,Volt,Volt\n-2.1E-03,,\n" + lines("{:+E},{:+E},{:+E}") + "+2.0E-03,,\n", "1"),
    "saleae": ("Time [s],Channel 0,Channel 1\n" + lines("{:.9f},{},{}"), "Channel 0"),
    "siglent": (
        "Record Length,Analog:40\nSample Interval,CH1:1e-4\nVertical Scale,CH1:5.00,CH2:5.00\n"
        "Source,CH1,CH2\nSecond,Value,Value\n" + lines(PLAIN),
        "CH1",
    ),
    "tektronix": (
        "Model,MSO\nSample Interval,1e-4,\nVertical Scale,5,5\nLabel,,\n\nTIME,CH1,CH2\n" + lines(PLAIN),
        "CH1",
    ),
    "tektronix tds": (
        "".join(f"{s},{t},{a},,{s},{t},{b},\n" for s, t, (a, b) in zip(SETTINGS, SECONDS, VOLTS, strict=True)),
        "1",
    ),
    "units": (
        "Time;Channel A;Channel B\n(ms);(V);(mV)\n\n"
        + lines("{:.3f};{};{:.0f}", SECONDS * 1e3, VOLTS * [1, 1e3]).replace(".", ","),
        "Channel A",
    ),
    "ltspice text": ("time\tV(v3)\tV(u3)\n" + lines(PLAIN).replace(",", "\t"), "V(v3)"),
    "times last": ("CH2,CH1,Time (s)\n" + lines("{2},{1},{0}"), "CH1"),
    "an empty channel": ("t,CH1,CH2,CH3\n" + lines("{},{},,{}"), "CH1"),
    "pandas": (",Time (s),CH1,CH2\n" + "".join(f"{k},{row}\n" for k, row in enumerate(lines(PLAIN).split())), "CH1"),
    "bare": (lines(PLAIN), "1"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_capture(shape, tmp_path):
    text, first_channel = SHAPES[shape]
    (tmp_path / "capture.csv").write_text(text, newline="\r\n")
    capture = hopnet.read_capture(tmp_path / "capture.csv")
    assert capture.seconds == pytest.approx(SECONDS)
    assert capture.volts == pytest.approx(VOLTS)
    assert capture.channels[0] == first_channel


def test_an_ltspice_raw_file(tmp_path):
    """UTF-16 above binary rows, with single-precision voltages and a sign on some times."""
    head = (
        "Title: * synthetic\nDate: none\nPlotname: Transient Analysis\nFlags: real forward\nNo. Variables: 4\n"
        "No. Points: 40\nOffset: 0.0\nCommand: Linear Technology Corporation LTspice\nVariables:\n\t0\ttime\ttime\n"
        "\t1\tV(v1)\tvoltage\n\t2\tV(v2)\tvoltage\n\t3\tI(R1)\tdevice_current\nBinary:\n"
    )
    rows = np.zeros(40, "<f8,(3,)<f4")
    rows["f0"], rows["f1"][:, :2] = (SECONDS + 2e-3) * (-1) ** np.arange(40), VOLTS
    (tmp_path / "run.raw").write_bytes(head.encode("utf-16-le") + rows.tobytes())
    capture = hopnet.read_capture(tmp_path / "run.raw")
    assert capture.seconds == pytest.approx(SECONDS + 2e-3)
    assert capture.volts == pytest.approx(VOLTS, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", lines("{1},{2}"), "times first"),
        ("a.csv", lines("{0}"), "one for each channel"),
        ("a.csv", lines(PLAIN).replace("7.000e+00", "7..0"), "line 40"),
        ("a.raw", "no raw file", "not a readable raw file"),
        ("a.raw", "", "not a readable raw file"),
    ],
)
def test_bad_captures_are_named(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.read_capture(tmp_path / name)
