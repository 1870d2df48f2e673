// What went wrong, and what to do about it: [English, Chinese].

export default {
  dismiss: ["Dismiss", "不再显示"],
  retry: ["Try again", "重试"],

  "problem.failed": [
    "That failed. Try again, and if it still fails, see the server’s log.",
    "操作失败。请重试；若仍失败，请查看服务器日志。",
  ],
  "problem.network": [
    "Cannot reach the server. Check that it is running and that you are connected.",
    "无法连接服务器。请确认它正在运行，并检查网络。",
  ],
  "problem.unauthorized": ["Enter the API key to use this server.", "请输入 API 密钥后使用。"],
  "problem.forbidden": [
    "The server refused this address. Change its settings as below.",
    "服务器拒绝了此地址，请按下方说明修改设置。",
  ],
  "problem.bad_input": ["Change this, then try again.", "请按下方说明修改后重试。"],
  "problem.not_found": ["The server does not have that. Choose another.", "服务器上没有这一项，请另选一个。"],
  "problem.too_large": ["That is too large. Send less at a time.", "内容过大，请减少后重试。"],
  "problem.no_voice": [
    "Choose another voice, or install one that speaks this language.",
    "请换一个音色，或安装会说这种语言的模型。",
  ],
  "problem.missing_extra": ["Install an extra on the server first.", "请先在服务器上安装所需的扩展。"],
  "problem.busy": ["The server is busy. Try again in a few seconds.", "服务器正忙，请过几秒再试。"],
  "problem.unavailable": [
    "The server cannot do that yet. Follow the note below, or try again soon.",
    "服务器暂时无法处理。请按下方说明操作，或稍后重试。",
  ],
  "problem.installing": [
    "A model is still being installed. Try again when it is ready.",
    "模型仍在安装，请等它就绪后再试。",
  ],
  "problem.damaged": [
    "A file on the server is damaged. Delete it and add it again.",
    "服务器上的文件已损坏，请删除后重新添加。",
  ],
  "problem.disk_full": [
    "The server’s disk is full. Free some space and try again.",
    "服务器磁盘已满，请清理后重试。",
  ],
  "problem.cancelled": ["The server stopped this request. Try again.", "服务器中止了此请求，请重试。"],
  "problem.expired": [
    "The server no longer keeps this audio. Speak the text again.",
    "服务器已不再保留这段音频，请重新朗读。",
  ],
  "problem.no_text": ["Type or paste some text first.", "请先输入或粘贴文字。"],
  "problem.no_clip": ["Record or upload a clip of a few seconds first.", "请先录制或上传几秒钟的音频。"],
  "problem.cannot_clone": [
    "Cloning needs a CosyVoice model. Install one first.",
    "克隆需要 CosyVoice 模型，请先安装。",
  ],
  "problem.cannot_mix": [
    "Mixing needs two Kokoro or two CosyVoice voices. Install one of those models first.",
    "混合需要两个 Kokoro 或两个 CosyVoice 音色，请先安装其中一种模型。",
  ],
  "problem.insecure": [
    "Browsers allow the microphone only over HTTPS or on localhost, and this page came over plain HTTP. Upload a recording instead.",
    "浏览器只允许 HTTPS 或 localhost 页面使用麦克风，而本页是普通 HTTP。请改为上传录音。",
  ],
  "problem.no_microphone": [
    "No microphone can be used. Connect one, or upload a recording.",
    "没有可用的麦克风。请连接麦克风，或上传录音。",
  ],
  "problem.microphone_refused": [
    "Allow the microphone in your browser’s site settings, or upload a recording.",
    "请在浏览器的网站设置中允许使用麦克风，或上传录音。",
  ],
};
