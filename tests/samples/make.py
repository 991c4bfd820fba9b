"""Writes the sample videos beside this file. It needs `ffmpeg` with x264 and x265, which the tests do not.

Each shows NASA's public-domain portrait of Eileen Collins. Run `python -m tests.samples.make`.
"""

import subprocess

import cv2
import numpy as np

from tests.clips import SAMPLES, heads

H264 = "-c:v libx264 -pix_fmt yuv420p -g 12 -bf 3 -crf 30 -bsf:v filter_units=remove_types=6"
WOVEN = "-flags +ildct+ilme -crf 16"


def numbered():
    frames = np.stack([cv2.resize(heads()[0], (64, 48), interpolation=cv2.INTER_AREA)] * 200)
    for index, frame in enumerate(frames):
        frame[:8] = np.repeat([255 * (index >> bit & 1) for bit in range(8)], 8)[None, :, None]
    return frames


def interlaced():
    """Half as wide as it should be, and the head is 12 pixels further right in the bottom field."""
    frame = cv2.copyMakeBorder(heads()[0], 12, 12, 36, 36, cv2.BORDER_CONSTANT, value=(90, 90, 90))
    frame[1::2] = np.roll(frame, 12, axis=1)[1::2]
    return np.stack([cv2.resize(frame, (96, 144), interpolation=cv2.INTER_AREA)] * 3)


def write(name, frames, options="", codec=H264):
    source = f"-f rawvideo -pix_fmt rgb24 -r 25 -s {frames.shape[2]}x{frames.shape[1]} -i -"
    command = f"ffmpeg -v error -y {source} {codec} {options} {name}"
    subprocess.run(command.split(), input=frames.tobytes(), cwd=SAMPLES, check=True)


if __name__ == "__main__":
    write("numbered.avi", numbered())
    write("numbered.h264", numbered())
    for name in ("numbered.ts", "numbered.flv"):
        write(name, numbered())
    write("numbered.dav", numbered(), "-bf 0 -f vob")
    write("numbered.mpg", numbered(), codec="-c:v mpeg2video -bf 2 -q:v 12")
    write("numbered.asf", numbered(), codec="-c:v wmv2 -q:v 12")
    write("numbered.h265", numbered(), codec="-c:v libx265 -pix_fmt yuv420p -x265-params keyint=12:info=0")
    # 25 frames a second up to frame 100, and then 5.
    for name in ("variable.mp4", "variable.mkv"):
        write(name, numbered(), r"-vf setpts=max(N\,5*N-400)/25/TB -vsync vfr")
    write("interlaced.mp4", interlaced(), f"-vf setfield=tff,setsar=2 {WOVEN}")
    write("interlaced.mkv", interlaced(), f"-vf setfield=bff,setsar=2 {WOVEN}")
    moving = np.stack([np.roll(interlaced()[0, ::2].repeat(2, 0), 2 * step, axis=1) for step in range(8)])
    write("bottom-first.mp4", moving, f"-vf tinterlace=interleave_bottom {WOVEN}")
    write("wide.h264", numbered(), "-vf pad=128:48")
    both = b"".join((SAMPLES / name).read_bytes() for name in ("numbered.h264", "wide.h264"))
    join = "ffmpeg -v error -y -f h264 -i - -c copy -bsf:v setts=ts=N*48000 resized.mkv"
    subprocess.run(join.split(), input=both, cwd=SAMPLES, check=True)
    write("sideways.mp4", np.stack([np.rot90(heads()[0][:, 10:110])] * 3))
    turn = "ffmpeg -v error -y -i sideways.mp4 -c copy -metadata:s:v rotate=270 sideways.mov"
    subprocess.run(turn.split(), cwd=SAMPLES, check=True)
    (SAMPLES / "sideways.mp4").unlink()
