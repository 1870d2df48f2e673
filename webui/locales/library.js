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
  "voice.described": ["Sounds as the instruction describes", "音色由指令描述决定"],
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
  "voices.filter": ["Search by name or language", "按名称、语言、口音或性别搜索"],
  "voices.saved": ["Your voices", "我的音色"],
  "voices.none": ["No voice is installed yet.", "还没有安装音色。"],
  "voices.no_match": ["No voice matches. Try fewer words.", "没有匹配的音色，请减少关键词。"],
  "voices.use": ["Use", "使用"],
  "voices.use.name": ["Use {name}", "使用 {name}"],
  "voices.save": ["Save voice", "保存音色"],
  "voices.made": ["Saved “{name}”, and chose it for speaking.", "已保存并选用“{name}”。"],
  "voices.consequence": ["The saved voice cannot be brought back.", "已保存的音色将无法恢复。"],
  "voices.unusable": ["Voices that cannot be used", "无法使用的音色"],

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
  "clone.model": ["Model that speaks it", "用于朗读的模型"],
  "clone.model.auto": ["Automatic", "自动选择"],
  "clone.gender": ["Gender", "性别"],
  "clone.consent": [
    "This is my own voice, or its speaker has agreed to have it cloned.",
    "这是我本人的声音，或已获得说话人同意克隆。",
  ],
  "clone.first": [
    "The first clone downloads about {size}, which can take some minutes.",
    "首次克隆需下载约 {size}，可能要几分钟。",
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
  "models.consequence": [
    "Its voices, and those made from them, stop working until you install it again.",
    "重新安装之前，它的音色以及由此制作的音色都无法使用。",
  ],
  "models.other": ["Any other model, by name", "按名称安装其他模型"],
  "models.disk.needed": ["{size} on disk", "占磁盘 {size}"],
  "models.memory.needed": ["{size} of memory", "需内存 {size}"],
  "models.quick": ["Likely live", "预计实时"],
  "models.slow": ["Likely to buffer", "预计需缓冲"],
  "models.speed.about": [
    "Estimated for this machine: {factor} s of work for each second of speech",
    "在这台机器上，预计每秒语音需合成 {factor} 秒",
  ],
  "models.offline": [
    "This server is offline, so it downloads nothing. Whoever runs it can add models on its machine.",
    "此服务器处于离线模式，不会下载模型。可请管理员在服务器上添加。",
  ],
  "models.low_memory": [
    "Too large for this machine’s {total} of memory.",
    "这台机器只有 {total} 内存，无法运行。",
  ],
  "models.low_disk": ["The disk may be too full: {free} is free.", "磁盘空间可能不足：仅剩 {free}。"],
  "models.missing_extra": [
    "It cannot speak until this is run on the server: pip install '.[{extra}]'",
    "需先在服务器上运行此命令才能朗读：pip install '.[{extra}]'",
  ],
  "models.ability": ["Ability", "功能"],
  "models.ability.any": ["Any ability", "所有功能"],
  "models.order": ["Order", "排序"],
  "models.order.size": ["Smallest first", "从小到大"],
  "models.order.speed": ["Fastest first", "从快到慢"],
  "models.asking": ["Looking for more voices in this language…", "正在查找该语言的更多音色…"],
  "models.no_match": ["No model to add matches these choices.", "没有符合条件的模型可供安装。"],

  "job.queued": ["{name} is next", "{name} 正在排队"],
  "job.running": ["Installing {name}", "正在安装 {name}"],
  "job.done": ["{name} is ready.", "{name} 已就绪。"],
  "job.failed": ["{name} could not be installed", "未能安装 {name}"],
  "job.offered": ["{name} is not installed yet", "尚未安装 {name}"],
  "job.cancel": ["Cancel the install of {name}", "取消安装 {name}"],
  "job.clear.short": ["Clear", "清除"],
  "job.clear": ["Clear the install of {name}", "清除 {name} 的安装记录"],

  "accent.en-US": ["American English", "美式英语"],
  "accent.en-GB": ["British English", "英式英语"],
  "accent.zh-beijing": ["Beijing Mandarin", "北京话"],
  "accent.zh-sichuan": ["Sichuanese", "四川话"],

  // Other words by which a search finds a language.
  "also.zh": ["Mandarin", "普通话 汉语 国语"],
  "also.yue": ["Chinese", "中文 广东话"],
  "also.en-GB": ["UK", "英国"],
  "also.en-US": ["US", "美国"],

  "audition.hear": ["Hear it", "试听"],

  "design.title": ["Design a voice", "设计音色"],
  "design.description": ["Describe the voice", "描述音色"],
  "design.about": [
    "Say who speaks, how the voice sounds and how they speak, in English or Chinese.",
    "用中文或英文写明说话人、音色特点和说话方式。",
  ],
  "design.examples": ["Examples", "示例"],
  "design.another": ["Another take", "换一个"],
  "design.narrator": ["Narrator", "旁白"],
  "design.narrator.text": [
    "A calm middle-aged man with a deep, warm voice, speaking slowly and clearly",
    "沉稳的中年男声，音色低沉温暖，语速缓慢，吐字清晰",
  ],
  "design.host": ["Host", "主持人"],
  "design.host.text": [
    "A young woman with a bright, clear voice, speaking quickly and cheerfully",
    "年轻女声，音色明亮清脆，语速轻快，语气愉快",
  ],
  "design.storyteller": ["Storyteller", "讲故事"],
  "design.storyteller.text": [
    "A kind elderly woman with a soft, slightly hoarse voice, speaking gently",
    "慈祥的老年女声，音色柔和，略带沙哑，语气温和",
  ],

  "ability.voices": ["Preset voices", "预设音色"],
  "ability.clone": ["Cloning", "克隆"],
  "ability.design": ["Designing", "设计音色"],
  "ability.instruct": ["Instructions", "指令"],
  "ability.mix": ["Mixing", "混合"],
};
