// What went wrong, and what to do about it: [English, Chinese].

export default {
  dismiss: ["Dismiss", "不再显示"],
  retry: ["Try again", "重试"],
  "remedy.other": ["Choose one that can, such as {other}.", "可改用 {other}。"],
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
  "problem.unauthorized": ["Enter the API key to use this server.", "请输入 API 密钥后使用。"],
  "problem.forbidden": [
    "The server refused this address. Ask whoever runs it to allow the address.",
    "服务器拒绝了此地址，请让管理员允许它。",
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
    "The server cannot do that just now. Try again soon.",
    "服务器暂时无法处理，请稍后重试。",
  ],
  "problem.too_many_connections": [
    "The server has too many connections. Try again in a few seconds.",
    "服务器连接数已满，请过几秒再试。",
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

  // Speaking
  "problem.no_voices": ["No voice is installed yet.", "还没有安装音色。"],
  "problem.nobody_speaks": [
    "No installed voice speaks {language}.",
    "已安装的音色都不会说{language}。",
  ],
  "problem.does_not_speak": [
    "{voice} does not speak {language}.",
    "{voice} 不会说{language}。",
  ],
  "problem.stand_in": [
    "{voice} does not speak {language}, so {reader} read that part.",
    "{voice} 不会说{language}，这部分由 {reader} 朗读。",
  ],
  "problem.no_such_role": [
    "No voice of that kind speaks this text, so {voice} read it.",
    "没有这类音色会读这段文字，已由 {voice} 朗读。",
  ],
  "problem.no_instructions": ["This voice cannot follow an instruction.", "这个音色不支持指令。"],
  "problem.unknown_voice": [
    "The server has no voice “{name}”. Choose another.",
    "服务器上没有音色“{name}”，请另选一个。",
  ],
  "problem.ambiguous_voice": [
    "Several voices are called “{name}”. Choose one from the list.",
    "有多个音色叫“{name}”，请从列表中选择。",
  ],
  "problem.unknown_language": [
    "No voice speaks “{tag}”. Choose another language.",
    "没有音色会说“{tag}”，请另选一种语言。",
  ],
  "problem.voice_misfit": [
    "This voice was made for a model of another size. Delete it and make it again.",
    "这个音色是为另一种规格的模型制作的，请删除后重新制作。",
  ],
  "problem.no_words": [
    "The text has nothing to say. Add some words or numbers.",
    "这段文字没有可朗读的内容，请加入文字或数字。",
  ],
  "problem.nothing_spoken": [
    "This voice can say none of the text. Choose another voice or language.",
    "这个音色读不出这段文字，请更换音色或语言。",
  ],
  "problem.text_too_long": [
    "The text has more than {most} characters. Speak it in parts, or open it as a long text.",
    "文字超过 {most} 字。请分段朗读，或作为长文本打开。",
  ],
  "problem.instruction_too_long": [
    "Shorten the instruction to {most} characters.",
    "请把指令缩短到 {most} 字以内。",
  ],
  "problem.prompt_too_long": [
    "This is more than the model can read at once. Shorten the instruction, or use a voice made from a shorter clip.",
    "内容超出模型一次能读的长度。请缩短指令，或改用由更短录音制作的音色。",
  ],
  "problem.body_too_large": [
    "The server takes at most {most_bytes} at a time. Send something smaller.",
    "服务器一次最多接收 {most_bytes}，请换一个更小的。",
  ],
  "problem.broken_character": [
    "The text holds half of a character, such as a cut-off emoji. Delete it.",
    "文字中有残缺的字符（如被截断的表情），请删除。",
  ],
  "problem.cut_off": [
    "The speech for “{text}” ran too long and may be cut off.",
    "“{text}”的语音过长，可能被截断。",
  ],
  "problem.ended_early": [
    "The speech for “{text}” ended early and may lack words.",
    "“{text}”的语音提前结束，可能漏字。",
  ],
  "problem.unsaid": [
    "{voice} cannot say “{text}”, which was left out. Add a reading in Lexicon, or choose another voice.",
    "{voice} 读不出“{text}”，已略过。可在词典中添加读法，或换一个音色。",
  ],

  // Markup in the text
  "problem.part_not_cast": [
    "“{name}” names no voice that can read its part, so the main voice read it.",
    "“{name}”不是能读这部分的音色，已由主音色朗读。",
  ],
  "problem.no_phonemes": [
    "{voice} takes no phonetic spelling, so it said “{text}” in its own way.",
    "{voice} 不支持这种注音，已按自己的读法读“{text}”。",
  ],
  "problem.code_skipped": ["A block of code was not read.", "代码块未朗读。"],
  "problem.never_closed": [
    "A block of reasoning or a tool call was never closed, so the text after it was not read.",
    "推理或工具调用的标签没有闭合，其后的文字未朗读。",
  ],
  "problem.hard_formula": [
    "A formula is too complex to read in full. Write it out in words.",
    "有公式过于复杂，未能完整朗读，请改用文字表述。",
  ],
  "problem.tag_ignored": ["<{tag}> is not supported, and had no effect.", "不支持 <{tag}>，已忽略。"],
  "problem.tag_unclosed": [
    "<{tag}> had no effect: it must end within {most} characters.",
    "<{tag}> 未生效：它必须在 {most} 字以内闭合。",
  ],
  "problem.attribute_ignored": [
    "The {attribute} of a <{tag}> is not supported as given, and had no effect.",
    "不支持 <{tag}> 中 {attribute} 的这种写法，已忽略。",
  ],
  "problem.tag_language": [
    "No voice speaks “{tag}”, so xml:lang had no effect.",
    "没有音色会说“{tag}”，xml:lang 未生效。",
  ],
  "problem.long_break": [
    "A <break> lasts at most {most} seconds.",
    "<break> 最长为 {most} 秒。",
  ],

  // The lexicon
  "problem.lexicon_full": [
    "The lexicon is full, with {most} entries. Delete some.",
    "词典已满（{most} 条），请删除一些。",
  ],
  "problem.lexicon_damaged": [
    "The lexicon’s file on the server cannot be read. Ask whoever runs it to repair the file.",
    "服务器上的词典文件无法读取，请让管理员修复。",
  ],
  "problem.entry_gone": ["“{word}” is no longer in the lexicon.", "词典中已没有“{word}”。"],
  "problem.entry_too_long": [
    "Shorten the word or its reading to {most} characters.",
    "请把词语或读法缩短到 {most} 字以内。",
  ],
  "problem.entry_empty": [
    "Write both the word and its reading in plain words, without tags.",
    "词语和读法都请用普通文字填写，不要带标签。",
  ],

  // Making voices
  "problem.cannot_clone": ["Cloning needs a model that can clone a voice.", "克隆需要支持克隆的模型。"],
  "problem.not_trained": [
    "{name} was not trained for cloning. A model that was gives a closer likeness.",
    "{name} 没有针对克隆训练过，换用训练过的模型会更像。",
  ],
  "problem.first_clone": [
    "The first clone needs a download, which is under way. Save again when it ends.",
    "首次克隆需要下载文件，正在下载。完成后请再次保存。",
  ],
  "problem.graph_damaged": [
    "A file for cloning is damaged. Ask whoever runs the server to delete {folder}.",
    "克隆所需的文件已损坏，请让管理员删除 {folder}。",
  ],
  "problem.clip_empty": [
    "The clip holds no sound. Record again, or choose another file.",
    "录音中没有声音，请重新录制或另选文件。",
  ],
  "problem.clip_silent": [
    "The clip is silent. Check the microphone and record again, or choose another file.",
    "录音是静音的。请检查麦克风后重新录制，或另选文件。",
  ],
  "problem.clip_damaged": [
    "The clip is damaged or cut off. Record again, or choose another file.",
    "录音已损坏或不完整，请重新录制或另选文件。",
  ],
  "problem.not_audio": [
    "That file is damaged, or is not audio. Choose a recording, such as a WAV or MP3 file.",
    "文件已损坏或不是音频，请选择 WAV、MP3 等录音文件。",
  ],
  "problem.clip_rate": [
    "A clip at {rate} Hz cannot be used. Record again, or choose another file.",
    "无法使用采样率为 {rate} Hz 的录音，请重新录制或另选文件。",
  ],
  "problem.clip_too_short": [
    "The clip is too short. Record {least} to {most} seconds.",
    "录音太短，请录制 {least} 到 {most} 秒。",
  ],
  "problem.clip_too_long": [
    "The clip is too long. Cut it to {most} seconds or less.",
    "录音太长，请剪到 {most} 秒以内。",
  ],
  "problem.clip_short": [
    "The clip is short. One of {least} seconds or more gives a closer likeness.",
    "录音较短，{least} 秒以上的录音会更像。",
  ],
  "problem.clip_muffled": [
    "The clip was recorded at {rate} Hz, so the voice will sound muffled.",
    "录音的采样率只有 {rate} Hz，音色会发闷。",
  ],
  "problem.transcript_too_long": [
    "Shorten the transcript to {most} characters.",
    "请把录音文字缩短到 {most} 字以内。",
  ],
  "problem.transcript_empty": [
    "The transcript holds no words. Give the clip’s words, or leave it empty.",
    "录音文字中没有字词。请填写录音的内容，或留空。",
  ],
  "problem.no_description": [
    "Describe the voice, as in “a warm older man, speaking slowly”.",
    "请描述音色，例如“温和的老年男声，语速较慢”。",
  ],
  "problem.description_too_long": [
    "Shorten the description to {most} characters.",
    "请把描述缩短到 {most} 字以内。",
  ],
  "problem.design_needs": ["Designing a voice needs {names}.", "设计音色需要 {names}。"],
  "problem.design_language": [
    "A voice cannot be designed in {language}. Choose another language.",
    "无法用{language}设计音色，请另选一种语言。",
  ],
  "problem.cannot_speak_design": [
    "{name} cannot speak a designed voice.",
    "{name} 无法使用设计的音色。",
  ],
  "problem.sample_silent": [
    "The sample came out silent or too short. Try another take.",
    "生成的样音无声或太短，请再生成一次。",
  ],
  "problem.cannot_mix": [
    "Mixing needs two voices of a model that can mix. Install one first.",
    "混合需要两个来自支持混合的模型的音色，请先安装。",
  ],
  "problem.mix_count": [
    "Give a share above 0 to between 2 and {most} voices.",
    "请让 2 到 {most} 个音色的比例大于 0。",
  ],
  "problem.unmixable": [
    "{voice} cannot be mixed. Choose another voice.",
    "{voice} 不能混合，请另选一个音色。",
  ],
  "problem.mix_mismatch": [
    "These voices cannot be mixed. Choose voices of one model.",
    "这些音色不能混合，请选择同一模型的音色。",
  ],
  "problem.mix_cancels": [
    "At these shares the voices cancel each other out. Change one.",
    "按这个比例，音色会相互抵消，请调整比例。",
  ],
  "problem.mix_of_clone": [
    "A mix takes only the timbre of the clone “{name}”, so it will be less like the clip.",
    "混合只取克隆音色“{name}”的声纹，因此不如原音色像录音。",
  ],
  "problem.name_length": [
    "Give the voice a name of 1 to {most} characters.",
    "音色名称须为 1 到 {most} 个字。",
  ],
  "problem.name_start": ["A voice’s name cannot start with a full stop.", "音色名称不能以句点开头。"],
  "problem.name_character": [
    "A voice’s name cannot contain {character}.",
    "音色名称不能包含 {character}。",
  ],
  "problem.name_reserved": [
    "The name “{name}” is reserved. Choose another.",
    "“{name}”是保留名称，请另取一个。",
  ],

  // Models and their installs
  "job.unusable": [
    "The server cannot use this model’s files; its log says why. Choose another model.",
    "服务器无法使用这个模型的文件，原因见服务器日志。请另选模型。",
  ],
  "problem.unknown_model": [
    "No model called “{name}” can be downloaded. Check the spelling.",
    "没有名为“{name}”的模型可供下载，请检查拼写。",
  ],
  "problem.model_gone": ["{name} is no longer installed.", "{name} 已被删除。"],
  "problem.model_damaged": [
    "The model {name} is damaged. Delete it in Models, and install it again.",
    "模型 {name} 已损坏，请在“模型”中删除后重新安装。",
  ],
  "problem.too_new": [
    "{name} was made by a newer release. Ask whoever runs the server to upgrade it.",
    "{name} 由更新的版本制作，请让管理员升级服务器。",
  ],
  "problem.needs_extra": [
    "The server lacks its “{extra}” extra. Choose another voice, or ask whoever runs it to add that.",
    "服务器缺少“{extra}”扩展。请换一个音色，或让管理员安装。",
  ],
  "problem.unusable_file": [
    "The server cannot use one of its files. Its log says which.",
    "服务器无法使用某个文件，详见服务器日志。",
  ],
  "problem.being_installed": [
    "{name} is being installed. Try again afterwards.",
    "{name} 正在安装，请稍后再试。",
  ],
  "problem.offline_server": [
    "This server is offline, so it downloads nothing. Ask whoever runs it to add the model.",
    "服务器处于离线模式，不会下载。请让管理员添加模型。",
  ],
  "problem.offline": [
    "The server is set not to download {repo} ({setting}). Ask whoever runs it.",
    "服务器被设为不下载 {repo}（{setting}），请联系管理员。",
  ],
  "problem.unreachable": [
    "The server cannot reach {host}. Check its connection. If Hugging Face is blocked there, start it with a mirror's address in HF_ENDPOINT.",
    "服务器连不上 {host}，请检查它的网络。如果无法访问 Hugging Face，请在启动时用 HF_ENDPOINT 指定镜像地址。",
  ],
  "problem.refused": [
    "{host} refused {repo} (HTTP {status}). Check the name, or choose another model.",
    "{host} 拒绝提供 {repo}（HTTP {status}）。请检查名称，或另选模型。",
  ],
  "problem.hub_busy": [
    "{host} cannot serve {repo} now (HTTP {status}). Try again later.",
    "{host} 暂时无法提供 {repo}（HTTP {status}），请稍后重试。",
  ],
  "problem.not_offered": [
    "{host} does not have this model’s files. Check the name, or choose another model.",
    "{host} 上没有这个模型的文件。请检查名称，或另选模型。",
  ],
  "problem.not_published": [
    "{host} has a different {file} from the one expected. Choose another model.",
    "{host} 上的 {file} 与预期不符，请另选模型。",
  ],
  "problem.corrupt": [
    "{file} arrived damaged twice from {host}. A proxy may be altering it. Try again later.",
    "从 {host} 下载的 {file} 两次都已损坏，可能被代理改动，请稍后重试。",
  ],
  "problem.network_settings": [
    "A network setting of the server is wrong. Ask whoever runs it.",
    "服务器的网络设置有误，请联系管理员。",
  ],
  "problem.low_disk": [
    "{name} needs {needed_bytes} of disk, and {free_bytes} is free. Delete a model, or choose a smaller one.",
    "{name} 需要 {needed_bytes} 磁盘空间，现有 {free_bytes}。请删除一个模型，或选择更小的。",
  ],
  "problem.low_memory": [
    "{name} needs about {needed_bytes} of memory, and the server has {total_bytes}. Choose a smaller model.",
    "{name} 需要约 {needed_bytes} 内存，服务器只有 {total_bytes}。请选择更小的模型。",
  ],
  "problem.unwritable": [
    "The server cannot write to {folder}. Ask whoever runs it.",
    "服务器无法写入 {folder}，请联系管理员。",
  ],
  "problem.export_needs_x86": [
    "{name} is slow on this processor, so it is installed only if you ask.",
    "{name} 在这种处理器上较慢，因此不会自动安装。",
  ],
  "problem.export_needs_memory": [
    "Installing it needs {needed_bytes} of memory, and {free_bytes} was free.",
    "安装需要 {needed_bytes} 内存，当时只有 {free_bytes} 可用。",
  ],
  "problem.export_needs_disk": [
    "Installing it needs {needed_bytes} of disk, and {free_bytes} was free.",
    "安装需要 {needed_bytes} 磁盘空间，当时只有 {free_bytes} 可用。",
  ],
  "problem.out_of_memory": [
    "The install was stopped, most likely for lack of memory. Try again while nothing is being spoken.",
    "安装被中止，多半是内存不足。请在没有朗读任务时重试。",
  ],
  "problem.crashed": [
    "The install ended unexpectedly (status {status}). Try again.",
    "安装意外结束（状态 {status}），请重试。",
  ],
  "problem.stopped": ["The server stopped. Try again.", "服务器已停止，请重试。"],

  // An install under way
  "step.queued": ["Waiting its turn", "排队中"],
  "step.starting": ["Starting", "正在启动"],
  "step.waiting": ["Waiting for another install of {name}", "正在等待 {name} 的另一次安装"],
  "step.asking": ["Asking {host} for {repo}", "正在向 {host} 请求 {repo}"],
  "step.downloading": ["Downloading {repo}", "正在下载 {repo}"],
  "step.converting": ["Preparing the model for this machine", "正在为本机转换模型"],
  "step.saving": ["Saving {name}", "正在保存 {name}"],
  "step.installed": ["Installed.", "已安装。"],
};
