"""`clients.py URL TEXT...` says, for each client and text, whether it got sound or silence."""

import asyncio
import sys

import numpy as np
from livekit.plugins.openai import TTS
from pipecat.frames.frames import TTSAudioRawFrame, TTSSpeakFrame
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.tests.utils import SleepFrame, run_test


def judge(pcm):
    assert pcm, "no audio came"
    print("sound" if np.abs(np.frombuffer(pcm, "<i2")).max() > 10 else "silence")


async def main(url, *texts):
    print("livekit")
    livekit = TTS(base_url=url, api_key="none", voice="alloy", response_format="pcm")
    for text in texts:
        judge(bytes((await livekit.synthesize(text).collect()).data))
    print("pipecat")
    for text in texts:
        pipecat = OpenAITTSService(base_url=url, api_key="none", sample_rate=24_000)
        frames, _ = await run_test(pipecat, frames_to_send=[TTSSpeakFrame(text), SleepFrame(0.1)])
        judge(b"".join(frame.audio for frame in frames if isinstance(frame, TTSAudioRawFrame)))


asyncio.run(main(*sys.argv[1:]))
