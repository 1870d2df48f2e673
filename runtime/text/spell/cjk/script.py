"""Simplified and traditional Chinese, as far as the speller's own words and cues go."""

import re
from collections.abc import Iterable

from ..rules import any_of

_PAIRS = """两兩 万萬 亿億 点點 负負 摄攝 华華 时時 钟鐘 个個 号號 减減 于於 约約 无無 穷窮 权權 节節 纳納 码碼 顷頃 仑侖 脱脫
    汤湯 吨噸 尔爾 转轉 帧幀 兹茲 欧歐 马馬 贝貝 币幣 兰蘭 门門 亚亞 镑鎊 韩韓 卢盧 铢銖 谢謝 杠槓 厘釐 后後 周週 只隻
    条條 张張 块塊 岁歲 层層 间間 辆輛 种種 场場 双雙 对對 组組 队隊 项項 类類 页頁 册冊 笔筆 颗顆 杆桿 头頭 节節 课課 题題
    轮輪 栋棟 处處 户戶 盘盤 锅鍋 盏盞 样樣 亩畝 声聲 剂劑 则則 级級 楼樓 线線 环環 档檔 届屆 单單 验驗 证證 编編 账賬 帐帳
    邮郵 机機 电電 话話 热熱 拨撥 传傳 联聯 报報 务務 车車 为為 战戰 胜勝 击擊 败敗 赢贏 输輸 领領 敌敵 绝絕 杀殺 赛賽
    历歷 过過 达達 经經 续續 学學 财財 国國 这這 发發 开開 结結 当當 从從 来來 将將 长長 园園 数數 缴繳 论論 统統 请請
    说說 码碼 价價 额額 会會 员員 区區 仓倉 网網 顿頓 签簽 态態 错錯 误誤 诉訴 钱錢 厅廳 卫衛 缘緣 伙夥 连連 几幾 余餘"""
_TRADITIONAL = {pair[0]: pair[1] for pair in _PAIRS.split()}


def either_script(words: str | Iterable[str]) -> str:
    """A pattern for any of these simplified words, however each character is written."""
    return re.sub(
        "[一-鿿]",
        lambda han: f"[{han[0]}{_TRADITIONAL[han[0]]}]" if han[0] in _TRADITIONAL else han[0],
        any_of(words),
    )


def is_traditional(text: str, default: bool) -> bool:
    """Each script's old encoding lacks the other's characters."""
    han = "".join(re.findall("[一-鿿]", text))
    simplified, traditional = (len(han.encode(encoding, "ignore")) for encoding in ("gb2312", "big5"))
    return default if simplified == traditional else traditional > simplified


def in_traditional(spoken: str, written: str) -> str:
    """Convert what the speller added to `written`. No character that the user wrote changes."""
    added = {**_TRADITIONAL, "幺": "一"}  # 幺 for 1 is a mainland habit
    return spoken.translate({ord(simple): full for simple, full in added.items() if simple not in written})
