// The words of Voices and Models: [English, Chinese].

export default {
  "replace.question": ["Replace the voice “{name}”?", "替换音色“{name}”？"],

  "voice.live": ["Live", "实时"],
  "voice.live.about": ["Speaks in real time on this machine", "在这台机器上可以实时合成"],
  "voice.slow": ["Buffers", "需缓冲"],
  "voice.slow.about": [
    "Slower than real time on this machine, so playback waits first",
    "在这台机器上慢于实时，播放前需要等待",
  ],
  "voice.instruct": ["Takes instructions", "支持指令"],
  "voice.preview": ["Hear {name}", "试听 {name}"],

  "gender.none": ["Not given", "不指定"],
  "gender.female": ["Female", "女声"],
  "gender.male": ["Male", "男声"],

  "kind.clone": ["Clone", "克隆"],
  "kind.imported": ["Imported", "导入"],
  "kind.mix": ["Mix", "混合"],

  "voices.about": [
    "Live voices speak in real time on this machine. The others buffer first.",
    "“实时”音色在这台机器上即点即播，其余的需要先缓冲。",
  ],
  "voices.filter": ["Search voices", "搜索音色"],
  "voices.saved": ["Your voices", "我的音色"],
  "voices.none": ["No voice is installed yet.", "还没有安装音色。"],
  "voices.no_match": ["No voice matches. Try fewer words.", "没有匹配的音色，请减少关键词。"],
  "voices.use": ["Use", "使用"],
  "voices.use.name": ["Use {name}", "使用 {name}"],
  "voices.save": ["Save voice", "保存音色"],
  "voices.made": ["Saved “{name}”, and chose it for speaking.", "已保存并选用“{name}”。"],
  "voices.consequence": ["The saved voice cannot be brought back.", "已保存的音色将无法恢复。"],

  "clone.title": ["Clone a voice", "克隆音色"],
  "clone.about": [
    "One person speaking clearly in a quiet room: a sentence or two, 30 seconds at most.",
    "请使用安静环境中单人清晰说话的录音，一两句即可，最长 30 秒。",
  ],
  "clone.record": ["Record", "录音"],
  "clone.recording": ["Your recording", "你的录音"],
  "clone.upload": ["Upload", "上传"],
  "clone.transcript": ["What the clip says (optional)", "录音中说的话（选填）"],
  "clone.transcript.about": [
    "Word for word. Leave it out to speak other languages.",
    "请逐字填写。要说其他语言则留空。",
  ],
  "clone.gender": ["Gender", "性别"],
  "clone.consent": [
    "This is my own voice, or its speaker has agreed to have it cloned.",
    "这是我本人的声音，或已获得说话人同意克隆。",
  ],
  "clone.working": [
    "The first clone downloads about 550 MB, which can take some minutes.",
    "首次克隆需下载约 550 MB，可能要几分钟。",
  ],

  "mix.title": ["Mix voices", "混合音色"],
  "mix.add": ["Add a voice", "添加音色"],
  "mix.voice": ["Voice {number}", "音色 {number}"],
  "mix.weight": ["Share of voice {number}", "音色 {number} 的比例"],
  "mix.remove": ["Remove voice {number}", "移除音色 {number}"],

  "models.about": [
    "Models bring the voices. Once installed, they need no internet.",
    "音色来自模型。安装之后无需联网。",
  ],
  "models.open": ["Open Models", "前往“模型”"],
  "models.memory": ["Memory", "内存"],
  "models.disk": ["Disk", "磁盘"],
  "models.used": ["The server uses {used} of {total}", "本服务占用 {used}，共 {total}"],
  "models.free": ["{free} free of {total}", "可用 {free}，共 {total}"],
  "models.installed": ["Installed", "已安装"],
  "models.empty": ["Nothing is installed. Choose a model below.", "还没有安装模型，请在下方选择。"],
  "models.catalogue": ["Catalogue", "模型目录"],
  "models.loaded": ["{size} in memory", "占用内存 {size}"],
  "models.damaged": ["Damaged", "已损坏"],
  "models.download": ["{size} download", "需下载 {size}"],
  "models.install": ["Install", "安装"],
  "models.install.name": ["Install {name}", "安装 {name}"],
  "models.installing": ["Installing", "安装中"],
  "models.other": ["Any other Piper voice, by name", "按名称安装其他 Piper 音色"],
  "models.consequence": [
    "Its voices, and those made from them, stop working until you install it again.",
    "重新安装之前，它的音色以及由此制作的音色都无法使用。",
  ],

  "job.queued": ["{name} is next", "{name} 正在排队"],
  "job.running": ["Installing {name}", "正在安装 {name}"],
  "job.done": ["{name} is ready.", "{name} 已就绪。"],
  "job.failed": ["{name} could not be installed", "未能安装 {name}"],
  "job.offered": ["{name} is not installed yet", "尚未安装 {name}"],

  // The server describes its catalogue in English.
  "about.cosyvoice-300m-sft": [null, "CosyVoice，含七个预设音色"],
  "about.cosyvoice-300m-instruct": [null, "CosyVoice，可按指令改变语气"],
  "about.cosyvoice-300m": [null, "CosyVoice，用于从录音克隆音色"],
  "about.kokoro": [null, "Kokoro-82M，含多个预设音色"],
  "about.en_US-ljspeech-medium": [null, "Piper：美式英语女声"],
  "about.en_US-john-medium": [null, "Piper：美式英语男声"],
  "about.en_GB-cori-high": [null, "Piper：英式英语女声"],
  "about.zh_CN-huayan-medium": [null, "Piper：普通话女声"],
};
