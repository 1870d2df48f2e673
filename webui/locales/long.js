// The words of Long texts: [English, Chinese].

export default {
  "nav.long": ["Long texts", "长文"],
  "long.about": [
    "The server speaks a whole file in the background. You can close this page meanwhile.",
    "服务器在后台朗读整个文件，期间可以关闭本页。",
  ],
  "long.open": ["Open a file", "打开文件"],
  "long.drop": [
    "or drop one here: text, Markdown, EPUB, SRT, VTT, CSV or xlsx",
    "或拖放到这里：文本、Markdown、EPUB、SRT、VTT、CSV 或 xlsx",
  ],
  "long.limits": [
    "Up to {file} a file. Jobs use {used} of their {disk}.",
    "每个文件最大 {file}。任务空间共 {disk}，已用 {used}。",
  ],
  "long.reading": ["Reading {name}…", "正在读取 {name}…"],
  "long.kind": ["Read as", "读取方式"],
  "long.automatic": ["Automatic", "自动"],
  "long.found": ["{found} (found)", "{found}（自动）"],
  "long.kind.book": ["Book", "书或文章"],
  "long.kind.lines": ["Lines", "逐行列表"],
  "long.kind.table": ["Table", "表格"],
  "long.kind.subtitles": ["Subtitles", "字幕"],
  "long.encoding": ["Encoding", "编码"],
  "long.contents": ["Chapters", "章节"],
  "long.summary.book": ["Chapters: {count} · about {length}", "共 {count} 章 · 约 {length}"],
  "long.summary.rows": ["Rows: {count} · about {length}", "共 {count} 条 · 约 {length}"],
  "long.hours": ["{hours} h {minutes} min", "{hours} 小时 {minutes} 分钟"],
  "long.minutes": ["{minutes} min", "{minutes} 分钟"],
  "long.unspeakable": ["Cannot be spoken", "无法朗读"],
  "long.dialogue": ["Voice for speech in quotation marks", "引号内对白的音色"],
  "long.dialogue.same": ["The same voice", "与正文相同"],
  "long.only": ["Only these chapters", "只读这些序号"],
  "long.only.example": ["All, or 1,4-6", "全部，或如 1,4-6"],
  "long.format": ["Save as", "保存为"],
  "long.format.m4b": ["M4B audiobook", "M4B 有声书"],
  "long.format.zip": ["Zip of {format}", "{format} 压缩包"],
  "long.start": ["Start", "开始"],
  "long.jobs": ["Jobs", "任务"],
  "long.none": ["No jobs yet.", "还没有任务。"],
  "long.state.queued": ["Waiting", "排队中"],
  "long.state.running": ["Speaking", "正在朗读"],
  "long.state.done": ["Done", "已完成"],
  "long.state.failed": ["Failed", "失败"],
  "long.state.cancelled": ["Cancelled", "已取消"],
  "long.progress": ["{done} of {count} done", "已完成 {done}/{count}"],
  "long.failed": ["{failed} could not be spoken", "{failed} 条未能朗读"],
  "long.remarks": ["Notes: {count}", "{count} 条提示"],
  "long.number": ["No. {number}", "第 {number} 条"],
  "long.resume": ["Resume", "继续"],
  "long.download": ["Download", "下载"],
  "long.delete": ["Delete", "删除"],
  "long.delete.named": ["Delete {name}", "删除 {name}"],
  "long.delete.question": ["Delete {name}?", "删除 {name}？"],
  "long.delete.consequence": [
    "The job and its audio are removed from the server.",
    "该任务及其音频将从服务器上删除。",
  ],
  "long.finished": ["{name} is ready to download.", "{name} 已可下载。"],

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
  "problem.file_encoding_unknown": [
    "The encoding of {name} cannot be told. Choose one, or save it as UTF-8.",
    "无法判断 {name} 的编码。请选择一种编码，或另存为 UTF-8。",
  ],
  "problem.file_encoding": [
    "Line {line} of {name} cannot be decoded. Choose another encoding, or save it as UTF-8.",
    "{name} 的第 {line} 行无法解码。请另选编码，或另存为 UTF-8。",
  ],
  "problem.file_empty": ["{name} has nothing to say.", "{name} 中没有可朗读的内容。"],
  "problem.file_kind": [
    "{name} cannot be read. Save it as text, Markdown, EPUB, SRT, VTT, CSV or xlsx.",
    "无法读取 {name}。请另存为文本、Markdown、EPUB、SRT、VTT、CSV 或 xlsx。",
  ],
  "problem.file_unreadable": [
    "{name} is damaged. Save or download it again.",
    "{name} 已损坏，请重新保存或下载。",
  ],
  "problem.file_drm": [
    "{name} is locked by DRM. Use a copy without it.",
    "{name} 受 DRM 保护，请使用无 DRM 的版本。",
  ],
  "problem.no_text_column": [
    "{name} has no column named “text”. Put that word above the column to be spoken.",
    "{name} 没有名为“text”的列。请把要朗读的那一列的表头改为 text。",
  ],
  "problem.column_twice": [
    "The table has more than one “{name}” column. Rename all but one.",
    "表格中有多个“{name}”列，请只保留一个。",
  ],
  "problem.column_unused": ["The column “{name}” is not used.", "“{name}”列不会被使用。"],
  "problem.sheet_unused": ["The sheet “{name}” is not read.", "不会读取工作表“{name}”。"],
  "problem.cover_unused": [
    "The cover is not a JPEG or PNG, and is left out.",
    "封面不是 JPEG 或 PNG，已略去。",
  ],
  "problem.chapters_range": [
    "Choose numbers from 1 to {count}, such as 2-5 or 1,3.",
    "请填写 1 到 {count} 之间的序号，如 2-5 或 1,3。",
  ],
  "problem.subtitles_no_book": [
    "Subtitles cannot become an M4B. Choose another format.",
    "字幕不能保存为 M4B，请另选格式。",
  ],
  "problem.row_empty": ["It has no text.", "这一条没有文字。"],
  "problem.row_cell_error": ["A cell holds the error {value}.", "单元格中是错误值 {value}。"],
  "problem.row_cells": [
    "It has more cells than the header. Put its text in double quotes.",
    "单元格比表头多。请给文字加上英文双引号。",
  ],
  "problem.row_quote": ["It has a double quote that is never closed.", "有一个双引号没有闭合。"],
  "problem.row_number": [
    "Its {name} must be a number, not “{value}”.",
    "{name} 应为数字，而不是“{value}”。",
  ],
  "problem.row_json": [
    "It is not JSON with a string named “text”.",
    "这一条不是带有 text 字符串的 JSON。",
  ],
  "problem.row_unreadable": [
    "This chapter is damaged. Leave its number out.",
    "这一章已损坏，请跳过它的序号。",
  ],
  "problem.file_not_ours": [
    "{name} is there already, and was not made by this batch.",
    "{name} 已存在，且不是本次批量任务生成的。",
  ],
  "problem.narrator_gone": [
    "This was begun in the voice {voice}, which is no longer installed. Add it again to go on.",
    "此任务最初使用音色 {voice}，但它已被删除。请重新添加后继续。",
  ],
  "problem.row_id_taken": [
    "Another row has the id “{id}”. Change one.",
    "id“{id}”与另一条重复，请修改。",
  ],
  "problem.row_renamed": [
    "Its id cannot be a file name, so the file is {name}.",
    "它的 id 不能用作文件名，已改为 {name}。",
  ],
  "problem.cue_times": [
    "Its times are unreadable, run backwards or pass 24 hours.",
    "时间无法识别、前后颠倒或超过 24 小时。",
  ],
  "problem.cue_overrun": [
    "The cue lasts {seconds} s and its speech {spoken} s. Shorten its text.",
    "字幕时长 {seconds} 秒，语音却有 {spoken} 秒。请缩短文字。",
  ],
  "problem.job_too_long": [
    "The file has more than {most} characters. Split it.",
    "文件超过 {most} 个字符，请拆分。",
  ],
  "problem.job_rows": [
    "The file has more than {most} rows. Split it, or read it as a book.",
    "文件超过 {most} 条。请拆分，或按“书或文章”读取。",
  ],
  "problem.job_no_room": [
    "This needs about {needed_bytes}, and {free_bytes} is left. Delete a job, or choose fewer chapters or a smaller format.",
    "约需 {needed_bytes}，但只剩 {free_bytes}。请删除任务、少选几章或换用更小的格式。",
  ],
  "problem.jobs_full": [
    "Jobs have used up their {limit_bytes}. Delete another, then resume.",
    "任务已用完 {limit_bytes} 的空间。请删除其他任务后继续。",
  ],
  "problem.jobs_many": [
    "The server keeps at most {most} jobs. Delete one.",
    "服务器最多保留 {most} 个任务，请先删除一个。",
  ],
  "problem.job_gone": ["That job has been deleted.", "该任务已被删除。"],
  "problem.job_crashed": [
    "The server kept going down during this job. Try a smaller model.",
    "服务器在此任务中反复中断，请换用更小的模型。",
  ],
  "problem.job_damaged": [
    "This job’s record is damaged. Delete it, and open its file again.",
    "此任务的记录已损坏。请删除后重新打开文件。",
  ],
  "problem.job_newer": [
    "A newer release made this job. Upgrade the server, or delete it.",
    "此任务由更新的版本创建。请升级服务器，或删除它。",
  ],
};
