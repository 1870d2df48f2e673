"""Each preset's loudness in LUFS, as benchmarks/levels.py measures it, to spare it a first measurement."""

LEVELS = {
    "af_heart": -22.1, "af_bella": -21.9, "af_nicole": -20.9, "bf_emma": -19.6,
    "af_aoede": -17.7, "af_kore": -18.1, "af_sarah": -20.4, "af_alloy": -20.8,
    "af_nova": -26.1, "bf_isabella": -17.1, "af_sky": -23.3, "af_jessica": -21.4,
    "af_river": -20.5, "bf_alice": -20.2, "bf_lily": -20.7, "am_michael": -23.4,
    "am_fenrir": -18.3, "am_puck": -17.7, "bm_fable": -21.3, "bm_george": -21.5,
    "bm_lewis": -23.2, "am_echo": -21.6, "am_eric": -21.0, "am_liam": -21.1,
    "am_onyx": -21.2, "bm_daniel": -21.2, "am_santa": -21.9, "am_adam": -18.0,
    "zf_xiaoxiao": -16.2, "zf_xiaoyi": -18.5, "zf_xiaobei": -19.7, "zf_xiaoni": -17.9,
    "zm_yunxi": -21.3, "zm_yunyang": -23.4, "zm_yunjian": -20.5, "zm_yunxia": -20.2,
    "jf_alpha": -19.4, "jf_gongitsune": -20.3, "jf_tebukuro": -20.6, "jf_nezumi": -20.3,
    "jm_kumo": -19.9, "ef_dora": -23.1, "em_alex": -22.6, "em_santa": -22.4,
    "ff_siwis": -18.8, "if_sara": -13.9, "im_nicola": -19.1, "pf_dora": -23.0,
    "pm_alex": -22.6, "pm_santa": -22.5, "hf_alpha": -15.9, "hf_beta": -17.2,
    "hm_omega": -16.3, "hm_psi": -18.1,
}  # fmt: skip
