"""Piper: small, quick voices of one language each."""

import re

from ...system.machine import MB
from ...voices.voice import Voice
from ..family import Entry, Extra, Family
from .engine import WORKING_MEMORY, Config, Piper
from .phonemes import phonemise

REPO = "rhasspy/piper-voices"
COST = 0.04
VOICE_NAME = re.compile(
    r"(?P<locale>(?P<family>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)"
)


def entry(
    name: str, about: str = "A Piper voice", size: int = 0, about_zh: str = "Piper 音色"
) -> Entry | None:
    if not (parts := VOICE_NAME.fullmatch(name)):
        return None
    sizes, accent = (size, size, size and size + WORKING_MEMORY), parts["locale"].replace("_", "-")
    return Entry(
        name, "piper", about, (parts["family"],), REPO, *sizes, about_zh=about_zh, accent=accent, cost=COST
    )


def accent_of(voice: Voice) -> str:
    """By the published name; for a model under another name, by espeak's voice, such as en-gb-x-rp."""
    if published := entry(voice.model.name):
        return published.accent
    region = re.match(r"\w+-([a-z]{2})\b", voice.model.config["espeak_voice"].lower())
    return f"{voice.language}-{region[1].upper()}" if region else ""


LISTED = (
    entry("en_US-ljspeech-medium", "Piper: a woman's voice, American", 64 * MB, "Piper：美式英语女声"),
    entry("en_US-john-medium", "Piper: a man's voice, American", 64 * MB, "Piper：美式英语男声"),
    entry("en_GB-cori-high", "Piper: a woman's voice, British", 114 * MB, "Piper：英式英语女声"),
    entry("zh_CN-huayan-medium", "Piper: a woman's voice, Mandarin", 63 * MB, "Piper：普通话女声"),
)
# A voice to advise for each of the other languages of Piper's index, since the runtime cannot fetch that.
ADVISED = """
    af_ZA-google ar_JO-kareem bg_BG-dimitar bn_BD-google ca_ES-upc_ona cs_CZ-jirka cy_GB-gwryw_gogleddol
    da_DK-talesyntese de_DE-thorsten el_GR-rapunzelina es_ES-davefx et_EE-news eu_ES-maider fa_IR-amir
    fi_FI-harri fr_FR-siwis gu_IN-google hi_IN-pratham hu_HU-anna hy_AM-gor id_ID-news_tts is_IS-salka
    it_IT-paola ka_GE-natia kn_IN-google ku_TR-berfin_renas lb_LU-marylux lt_LT-ingute lv_LV-aivars
    ml_IN-meera mr_IN-google ne_NP-chitwan nl_NL-pim no_NO-talesyntese pl_PL-gosia pt_BR-faber ro_RO-mihai
    ru_RU-irina si_LK-google sk_SK-lili sl_SI-artur sq_AL-edon sr_RS-serbski_institut sv_SE-nst
    sw_CD-lanfrica ta_IN-google te_IN-maya tr_TR-dfki uk_UA-lada ur_PK-fasih vi_VN-vais1000
""".split()  # noqa: SIM905


def for_language(language: str) -> Entry | None:
    names = (f"{name}-medium" for name in ADVISED if name.startswith(f"{language}_"))
    return entry(next(names, ""), size=64 * MB)


FAMILY = Family(
    name="piper",
    title="Piper",
    maker="Piper",
    url="https://github.com/OHF-Voice/piper1-gpl",
    create=Piper,
    config=Config,
    cost=lambda model, settings: COST,
    entries=tuple(filter(None, LISTED)),
    unlisted=entry,
    for_language=for_language,
    unlisted_languages=tuple(name.partition("_")[0] for name in ADVISED),
    unlisted_about="any other Piper voice that uses espeak, such as de_DE-thorsten-medium",
    starts_at_once=lambda model: bool(model.config.get("decoder", {}).get("amplitude")),
    alphabets=frozenset({"ipa", "pinyin"}),
    phonemise=lambda segment, voice: phonemise(segment, voice.model.config["espeak_voice"]),
    accent=accent_of,
    extra=Extra("espeak", "piper"),
)
