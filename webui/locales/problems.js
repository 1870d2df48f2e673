// Problems that only the page meets, and its remedies: [English, Chinese].

export default {
  dismiss: ["Dismiss", "不再显示"],
  retry: ["Try again", "重试"],
  "remedy.install": ["Install {install} ({install_bytes})", "安装 {install}（{install_bytes}）"],
  "remedy.installing": ["Installing {install}: {percent}%", "正在安装 {install}：{percent}%"],
  "remedy.offline": [
    "The server is offline. Ask whoever runs it to add {install}.",
    "服务器处于离线模式，请让管理员添加 {install}。",
  ],
  "remedy.retake": ["Another take", "再生成一次"],
  "remedy.details": ["For whoever runs the server", "供服务器管理员查看"],

  "problem.failed": [
    "That failed. Try again, and if it still fails, see the server’s log.",
    "操作失败。请重试；若仍失败，请查看服务器日志。",
  ],
  "problem.network": [
    "Cannot reach the server. Check that it is running and that you are connected.",
    "无法连接服务器。请确认它正在运行，并检查网络。",
  ],
  "problem.hung": [
    "The server does not answer. It may be overloaded, or short of memory.",
    "服务器没有响应，可能过载或内存不足。",
  ],
  "problem.too_large": ["That is too large. Send less at a time.", "内容过大，请减少后重试。"],
  "problem.expired": [
    "The server no longer keeps this audio. Speak the text again.",
    "服务器已不再保留这段音频，请重新朗读。",
  ],
  "problem.no_text": ["Type or paste some text first.", "请先输入或粘贴文字。"],
  "problem.no_clip": ["Record or upload a clip of a few seconds first.", "请先录制或上传几秒钟的音频。"],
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
  "problem.cannot_mix": [
    "Mixing needs two voices of a model that can mix. Install one first.",
    "混合需要两个来自支持混合的模型的音色，请先安装。",
  ],
  "problem.job_encoding": [
    "The encoding was guessed to be {encoding}. If these words look wrong, choose another below: {opening}",
    "推测编码为 {encoding}。如果这段文字是乱码，请在下方另选编码：{opening}",
  ],
  "problem.file_too_large": [
    "{name} is larger than {limit_bytes}. Split it, or save it as plain text.",
    "{name} 超过 {limit_bytes}。请拆分，或另存为纯文本。",
  ],
  "problem.file_lost": [
    "{name} is a folder, or has changed since it was opened. Open the file again.",
    "{name} 是文件夹，或打开后被改动过。请重新打开文件。",
  ],
  "problem.cannot_design": [
    "Designing needs two models: one that designs a voice, and one of its family that clones it.",
    "设计音色需要两个模型：一个用于设计，另一个同系列的用于克隆。",
  ],
};
