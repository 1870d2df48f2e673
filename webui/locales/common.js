// Words that every view uses: [English, Chinese].

export default {
  "locale.other": ["中文", "English"],
  "theme.dark": ["Dark theme", "深色主题"],
  "nav.speak": ["Speak", "朗读"],
  "nav.voices": ["Voices", "音色"],
  "nav.lexicon": ["Lexicon", "词典"],
  "nav.models": ["Models", "模型"],

  cancel: ["Cancel", "取消"],
  clear: ["Clear", "清空"],
  comma: [", ", "、"],
  copy: ["Copy", "复制"],
  "copy.done": ["Copied.", "已复制。"],
  "copy.selected": ["The command is selected. Copy it from there.", "命令已选中，请手动复制。"],
  delete: ["Delete", "删除"],
  "delete.name": ["Delete {name}", "删除 {name}"],
  "delete.question": ["Delete “{name}”?", "删除“{name}”？"],
  "delete.done": ["Deleted “{name}”.", "已删除“{name}”。"],
  "edit.name": ["Edit {name}", "编辑 {name}"],
  name: ["Name", "名称"],
  replace: ["Replace", "替换"],
  save: ["Save", "保存"],
  seconds: ["{count} s", "{count} 秒"],
  stop: ["Stop", "停止"],

  language: ["Language", "语言"],
  "language.any": ["Any language", "所有语言"],
  "language.detect": ["Automatic", "自动识别"],
  "language.zh": ["Mandarin", "普通话"],
  "language.yue": ["Cantonese", "粤语"],

  voice: ["Voice", "音色"],

  "key.title": ["This server needs a key", "此服务器需要密钥"],
  "key.about": [
    "It is the API key that the server was started with. Ask whoever runs it.",
    "即启动服务器时设置的 API 密钥，可向管理员索取。",
  ],
  "key.label": ["API key", "API 密钥"],
  "key.wrong": ["That key was refused. Check it and try again.", "密钥不正确，请核对后重试。"],
  "key.remember": ["Remember it on this device", "在此设备上记住"],
  "key.use": ["Continue", "继续"],
  "key.enter": ["Enter the key", "输入密钥"],
  "key.forget": ["Forget the API key", "清除 API 密钥"],
};
