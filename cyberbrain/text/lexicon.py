"""Everyday English and Chinese words, sorted by the part that they play in a statement.

One form of an English word stands for its regular inflections.
"""

from __future__ import annotations

# These turn their clause into its opposite.
NEGATORS = """
    not no never none neither nor nothing cannot avoid forbid forbidden prohibit ban disallow
    disable off stop skip omit dislike hate refuse optional unnecessary deprecated frozen nicht kein
    pas não не нет ない ません
    aversion averse distaste detest loathe despise oppose refrain abstain shun discourage unwilling
    reluctant uninterested disinterest
    不 没 没有 别 勿 未 无 无需 无须 禁止 严禁 避免 禁用 关闭 关掉 停用 停止 跳过 讨厌 可选 取消
    弃用 反感 厌恶 反对 拒绝 抵触 排斥 杜绝
"""
# These open a phrase that names what is turned down.
REJECTORS = "instead rather without unless except 而不是 而非 不是 而不用 防止 以免"
# These open a phrase that says when or for what a statement holds.
QUALIFIERS = "for when whenever if while during 对于 针对"
# Verbs, modals and prepositions that say little, but show that the subject is over.
LINKS = """
    am has have had do does did must should shall can may will would need require like love want
    enjoy allow permit enable mandatory go goes get make take keep kept stay live locate base reside
    happen occur hold held set put follow run ran work start begin listen host store save write
    written stick apply move switch change migrate always only preference
    要 需要 需 必须 须 应该 应 得 可以 能 会 允许 喜欢 习惯 希望 爱 统一 一律 都 总是 务必 请 尽量
    开启 启用 打开 写 有 才 只 往 对 跑 运行
"""
# The same, and what follows them is the one answer that the statement gives.
SELECTORS = """
    is are was were be been use prefer favour favor choose pick call at in on to with via by through
    from into under as
    是 为 用 使用 采用 选用 在 于 由 放 存放 存 位于 偏好 偏爱 优先 倾向 设为 设置为 定在 改为 改成
    改到 改用 换成 迁移到 搬到 走 通过 到 给 叫 找
"""
# Groups of those verbs that cannot stand in for each other: to live in a town is not to work there.
SENSES = """
    like love enjoy want prefer 喜欢 偏好 爱, live reside, work, write written 写, run ran 跑 运行
"""
FILLERS = """
    every each per now currently still already usually generally simply really anymore longer ever
    okay ok fine enough sure ensure thing everything one's please up out well later within around
    现在 目前 已经 已 一直 从来 一些 一下 一个 这个 那个 我们 时候 时 里 中 上 来 去 再 更 最 很 还
    每 次 所有 全部 进行 经过 一定 记得 以 地 着 过 并 且 话 跟 将 让 从 按 先
"""
# After a number, these show that it is an amount.
COUNTED = """
    times retries attempts workers threads replicas connections requests items rows lines characters
    tokens reviewers approvals percent % 次 个 条 台 行 人
"""
# Words that hold a negator or another listed character without its meaning.
WHOLE_WORDS = """
    别名 区别 级别 类别 识别 分别 特别 性别 未来 无线 不同 不断 不错 用户 用例 费用 应用 会议 周会
    在线 时间 时区 中心 中间 功能 性能 需求 对象 对话 上海 上传 内存 缓存 周报 过敏 地址 主要 重要
    高铁 大家 小时 快递 后台 前台 提前 前缀 后缀 下班 上班 积分
"""

# Groups of words that mean much the same, apart by commas.
SYNONYMS = """
    answer reply response respond 回答 回复 答复, delete remove erase drop 删除 删掉 删 移除,
    deploy deployment release ship publish 发布 发版 上线 部署,
    repo repository codebase 仓库 代码库, doc documentation document 文档,
    config configuration configure 配置, db database 数据库, dependency package library 依赖,
    bug defect issue 缺陷, error failure fail exception 错误 报错 失败, approve approval 批准 审批,
    review reviewer 评审 审查 审核, merge 合并 合入, push 推送, commit 提交, branch 分支, pr,
    account login 账号 账户 帐号, install 安装 装, test 测试 测, log 日志,
    send sent submit deliver post 发送 发给 发, ask confirm confirmation 询问 确认 问,
    check verify validate 检查, create generate add 创建 新建 生成 新增 添加 加,
    show display 显示 展示, clear flush purge 清除 清空 清理, retain retention 保留 保存,
    expire expiry expiration timeout 过期 到期 超时, limit maximum max cap exceed 上限 最多 最大,
    own owner responsible maintain maintainer 负责 负责人, meeting 开会, lint linter,
    format formatter, indent indentation 缩进, allergy allergic, fly flight, theme mode,
    app application, image picture photo 图片 照片, buy purchase 购买 买, fix repair 修复,
    customer client 客户, reach reachable access accessible 访问, explain explanation 解释 说明,
    example sample 示例 例子, comment 注释, folder directory 目录 文件夹, message 信息 消息,
    email mail 邮件, backup 备份, port 端口, 坐 乘 乘坐, env environment 环境, begin beginning,
    child kid children 孩子, eat ate, people person 人, file 文件, code 代码,
    edit modify touch 修改 变更 改, cert certificate 证书, ui interface 界面,
    minimum min 下限 最少 至少 最小, reset wipe 重置, view see browse 查看
"""
BEFORE = "before prior 前 之前 以前"
AFTER = "after afterwards 后 之后 以后"
# Sets of alternatives, apart by commas: to hold one is to exclude the others. A slash joins the
# words for one alternative.
ALTERNATIVES = """
    short/brief/concise/terse/succinct/简洁/简短/精简
    long/detailed/verbose/lengthy/thorough/详细/详尽, dark/深色/暗色 light/浅色/亮色,
    formal/正式 informal/casual/随意/口语, public/公开 private/私有,
    automatic/automated/auto/自动 manual/hand/手动/手工,
    sync/synchronous/同步 async/asynchronous/异步, single/单引号 double/双引号,
    tab/制表符 space/空格, uppercase/大写 lowercase/小写, ascending/升序 descending/降序,
    absolute/绝对 relative/相对, small/小 large/big/大, high/高 low/低, early/早 late/晚,
    fast/quick/快 slow/慢, hot/热 cold/iced/冷/冰, include/包含 exclude/排除,
    increase/增加 decrease/reduce/减少, top/顶部/开头 bottom/底部/末尾, left/左 right/右,
    metric/公制 imperial/英制, singular/单数 plural/复数, remote/远程 onsite/现场,
    real/真实 mock/mocked/fake/模拟, readonly/只读 writable/可写,
    online offline/离线, true false, morning/上午/早上 afternoon/下午 evening/night/晚上/凌晨,
    hourly/每小时 daily/nightly/每天/每日 weekly/每周 fortnightly/biweekly monthly/每月/每个月
    quarterly/每季度 yearly/annually/每年,
    monday/周一 tuesday/周二 wednesday/周三 thursday/周四 friday/周五 saturday/周六 sunday/周日,
    january february march april june july august september october november december,
    english/英文/英语 chinese/mandarin/中文/汉语 japanese/日语/日文 german/德语 french/法语
    spanish/西班牙语, red/红色 green/绿色 blue/蓝色 yellow/黄色, kb mb gb tb,
    dollar/usd/美元 euro/eur/欧元 yuan/rmb/cny/元
"""
# Alternatives that set a statement's scope: what holds in one need not hold in another.
SCOPES = """
    production/prod/生产/线上/正式环境 staging/预发/测试环境 development/dev/开发环境 sandbox/沙箱
    local/本地, frontend/前端 backend/后端, ios android/安卓 web/网页 desktop/桌面 mobile/移动端,
    linux macos/mac windows, unit/单元 integration/集成 e2e/端到端, internal/内部 external/外部,
    weekday/工作日 weekend/周末, domestic/国内 international/国际/海外,
    son/儿子 daughter/女儿 wife/妻子 husband/丈夫 partner/伴侣 mother/mum/mom/妈妈 father/dad/爸爸
    sister/姐姐/妹妹 brother/哥哥/弟弟 friend/朋友 colleague/同事
"""
# Well-known tools, apart by commas, by the job for which a project picks only one.
TOOLS = """
    npm pnpm yarn bun, pip uv poetry pipenv pdm conda, maven gradle, pytest unittest,
    jest vitest mocha, playwright cypress selenium, react vue angular svelte, django flask fastapi,
    webpack vite rollup parcel, postgres/postgresql mysql mariadb sqlite, mypy pyright,
    ruff flake8 pylint, docker podman, redis memcached, typescript javascript
"""
# These use a tool for each of many jobs.
WHOLES = "project repo app team backend frontend 项目 团队"
# These can hold for several things at once.
ADDITIVE = "allergic speak know support 过敏 支持"
# Phrases that mean one word, and other spellings.
PHRASES = {
    "pull request": "pr",
    "merge request": "pr",
    "read-only": "readonly",
    "read only": "readonly",
    "read-write": "writable",
    "end-to-end": "e2e",
    "front-end": "frontend",
    "back-end": "backend",
    "no later than": "by",
    "no more than": "max",
    "noon": "12:00",
    "at most": "max",
    "up to": "max",
    "times out": "timeout",
    "time out": "timeout",
    "sign-off": "approval",
    "sign off": "approve",
    "env var": "environment variable",
    "can't stand": "hate",
    "cannot stand": "hate",
    "as opposed to": "rather than",
    "every day": "daily",
    "once a day": "daily",
    "every week": "weekly",
    "once a week": "weekly",
    "every month": "monthly",
    "each month": "monthly",
    "once a month": "monthly",
    "星期": "周",
    "礼拜": "周",
    "不少于": "至少",
    "at least": "minimum",
    "once a year": "yearly",
    "every year": "yearly",
    "each week": "weekly",
    "each day": "daily",
}
# Turns of speech, and plainer ways to say them.
REWRITES = (
    # "Would rather" picks what follows, where "rather than" turns it down.
    (r"(?i)(?:'d|\bwould) rather ([^,;]{1,60}? )than ", r" prefer \1rather "),
    (r"(?i)(?:'d|\bwould) rather\b", " prefer"),
    (r"(?i)\b(?:steer|stay|keep|sh[yi])\w* (?:clear of|away from)\b", "avoid"),
    (r"(?i)\b(?:a (?:big |huge )?fan of|fond of|keen on)\b", "like"),
    # "Prefer A over B", "use A not B" and "moved from B to A" all turn B down.
    (r"(?i)(\b(?:prefer|favou?r|choose)\w* (?!to )[^,;]{1,60}? )(?:over|to) ", r"\1rather "),
    (r"(?i)(\b(?:use|prefer)s? (?:\S+ ){1,3}?)(?:and )?not ", r"\1rather "),
    (
        r"(?i)(\b(?:mov|switch|migrat|chang)\w+ (?:\S+ ){0,3})from ((?:\S+ ){1,3})to ",
        r"\1 rather \2, ",
    ),
    (r"((?<![不别])用[^,;。不]{1,20})不用", r"\1而不用"),
    (r"(?i)\b(?:leave|left|keep|kept|stay)s? ((?:\S+ ){0,5})out\b", r"omit \1"),
    # A limit is the same whether it is put as "under 5" or as "not over 5".
    (
        r"(?i)(?:n't|\bnot|\bnever|\bcannot)((?: \S+){0,4}) (?:exceed|past|beyond|over|above"
        r"|(?:long|larg|bigg|high|great)er than|more than)(?= \W?\d)",
        r"\1 max",
    ),
    (r"(?i)\b(?:may|can) (?:\w+ly )?write\b|可以写入", " writable "),
    (r"(?i)\b(?:don't|do not|never) forget|别忘了|不要忘记", ""),
    (r"(?<![-=])[>≥]=?(?= ?\d)", " minimum "),
    (r"[<≤]=?(?= ?\d)", " max "),
    (r"\$(?=\d)", " usd "),
    (r"€", " eur "),
    (r"(?i)\b(?:under|below|within|less than|fewer than)(?= \W?\d)", "max"),
    (r"(?i)\b(back|sign|kick|hand)(?:s|ed|ing)?[ -]off\b|\boff (of)\b", r"\1\2"),
    (r"不(?:能|得|要|可以?|允许)?(?:超过|多于|大于|高于)", "最多"),
    (r"每个?(?=周[一二三四五六日])", ""),
)
