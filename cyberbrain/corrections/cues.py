"""The turns of phrase by which a rule or a correction is known. This is the whole detector.

They are matched against the output of `clauses`, where "; " starts a clause and " ;" ends one.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Cue(NamedTuple):
    """Literal `phrases` separated by `|`, with regular expressions for what must stand around one.

    An expression is compiled only if its phrase is there, so most prompts cost the hook none.
    """

    phrases: str
    after: str = ""
    before: str = ""


def has_cue(cues: Iterable[Cue], form: str) -> bool:
    """Return whether any of the cues is in a text's `clauses`."""
    return any(
        re.search(f"(?:{cue.before}){re.escape(phrase)}(?:{cue.after})", form)
        for cue in cues
        for phrase in cue.phrases.split("|")
        if phrase in form
    )


_WORD = r"[^ ;]+"
_REST = r"[^;]*"
_NO_QUESTION = r"(?![^;]*(?:\?|吗|什么|哪))"
_POINTER = r"this|that|these|those|it|them|they|there|its|anything|everything|now|_|\S*\d\S*"
# The rest of the clause names no particular thing.
_GENERAL = rf"(?!(?:{_WORD} )*(?:the|my|your|to|{_POINTER}) )"
_GENERAL_CHINESE = r"(?![^;]*(?:[这那](?!个?项目|个?仓库|种|类)|刚才|它|\d|了 ;))"
# A verb as it stands in an order: "always run", but not "always fails" or "never seen".
_BARE_VERB = (
    r"(?!(?:[a-z]+(?:[^su ]s|[^e ]ed|[a-z]{2}ing)|an?|the|in|on|at|is|was|has|had|been|seen|heard"
    r"|got|did|done|ran|saw|knew|thought|said|went|came|null|true|false|mind|nice|good|happy) )"
    r"[a-z]"
)
_PLURAL = rf"(?:{_WORD} ){{0,2}}[a-z-]+[^su' ;]s "
_ORDER = (
    r"(?:always|never|don't|only|just|add|answer|ask|avoid|call|check|commit|default|explain"
    r"|follow|give|include|keep|leave|make|name|prefer|put|read|reply|respond|run|show|skip|split"
    r"|stick|tell|test|update|use|verify|wait|write) "
)
_OURS = r"(?:repo|repository|project|codebase|team|monorepo|company)"
_HERE = rf"(?:here|(?:in|for|on) (?:this|our) {_OURS}) "
_ORDER_CHINESE = r"(?:不要|别|不[准许用再]|禁止|记得|注意|先|直接|请|都|一律|统一|只|用|必须|要)"

# Says outright that it holds beyond the task.
STANDING = (
    Cue(" from now on| from here on| henceforth | for future reference "),
    Cue("; going forward |; moving forward |; as a rule ;|; as a general rule |; new rule ;"),
    Cue(" rule of thumb ;| house rule | ground rules | few rules ;| never again "),
    Cue(
        "; in future |; in the future |; for the future |; next time |; in general ",
        after=rf"(?:; )?(?:please )?(?:{_ORDER}|(?:if |when |before )?you )",
    ),
    Cue(
        " going forward ;| in future ;| in the future ;| next time ;| in general ;",
        before=f"; {_ORDER}(?!sure ){_REST}",
    ),
    # 以后 and 下次 also mean "after" and "when it next happens", but not where they open a clause.
    Cue(
        "以后|今后|往后|下次|下回",
        before="; (?:你|我们|记得|记住)?",
        after=rf"(?![^;]*(?:再[说做看加改]|再优化|再考虑|可能|也许|可以|会)){_NO_QUESTION}"
        rf"(?: ; )?{_REST}{_ORDER_CHINESE}",
    ),
    Cue("从现在起|从现在开始|从今以后|从今往后|; 之后都|; 后续都", after=_NO_QUESTION),
)

# Reads as a rule in a short message. In a long one, it is likely to be a task's requirement.
RULE = (
    Cue(
        " always | never ",
        before=r";(?: no| just| remember to| make sure (?:to|you)| we"
        r"| (?:you|we) (?:should|must))?",
        after=f"(?:ever )?{_BARE_VERB}",
    ),
    Cue(" you to always | you to never | don't ever | under no circumstances "),
    Cue(" i always | i never ", after="(?:want|use|prefer) "),
    Cue("; you always |; as i said before ;|; third time | the third time | never an acceptable "),
    Cue("; always ;|; no exceptions ;|; remember ;|; remember that "),
    Cue("; remember this ", after=";|for "),
    Cue(
        " every time ;| at all times | all the time ;| unless i | without asking | without my "
        "| before every | after every | before you commit| before you push| before you delete"
        "| in my commits | in commit messages ",
        before=f"; {_ORDER}{_REST}",
    ),
    Cue(" before committing ;| before pushing ;| before merging ;", before=f"^; {_ORDER}{_REST}"),
    Cue("; ask me before |; check with me before |; you're not allowed to |; refrain from "),
    Cue(" goes for every | a habit to | a habit of | the rule here | the house style "),
    Cue("; when i say |; whenever i say ", after=f"{_REST}(?:; )?i mean "),
    Cue(
        "; reply |; respond |; answer |; talk to me ", after=f"in {_GENERAL}{_WORD} (?:please )?; $"
    ),
    Cue("; keep ", after="(?:your )?(?:answers|replies|responses|summaries|explanations) "),
    Cue(
        "; no |; no more ",
        after=r"(?!errors|changes|results|logs|issues)[a-z.-]+(?: [a-z]+)? "
        rf"(?:please ;|ever ;|in (?!\S+ing ){_GENERAL})",
    ),
    Cue(
        "; whenever you |; every time you |; any time you ",
        after=f"{_REST}; (?!i |it |you ){_BARE_VERB}",
    ),
    Cue("; stop |; quit ", after=rf"(?!running|processing)[a-z]+ing (?!(?:{_POINTER}) ;)"),
    Cue("; you keep ", after="[a-z]+ing "),
    Cue(" how many times ", after="(?:do|have|must|did) i "),
    Cue(" i keep telling | i keep having to | for the last time | told you before "),
    Cue(" i prefer | i hate | i don't like ", after=f"(?:it )?when you |{_GENERAL}{_PLURAL};"),
    Cue(" i prefer ", after=f"{_GENERAL}{_REST} (?:over|rather than) "),
    Cue(
        " convention | policy | rule ", before=r" (?:our|team|team's|house)", after="(?:is|here|;) "
    ),
    Cue(" the convention ;| how we do | are banned | is banned | off limits | off-limits "),
    Cue("; we use |; we only use |; we don't ", after=f"(?:{_WORD} )+(?:{_HERE}|(?:; )?not )"),
    Cue("; no ; we ", after="(?:only |don't )?use "),
    Cue("; in this |; in our ", after=rf"{_OURS} (?:; )?(?:we (?:use|don't)|{_ORDER})"),
    Cue(
        "; use |; only use |; prefer |; no use ",
        after=rf"(?!(?:the|an?|{_POINTER}) ){_WORD} (?:{_HERE}|"
        rf"(?:{_WORD} )?(?:; )?(?:not|never|instead of|rather than|over) {_GENERAL})",
    ),
    Cue("; don't use |; avoid using ", after=f"{_GENERAL}{_WORD} "),
    Cue(
        "; don't add |; don't put |; don't write |; avoid ",
        after=f"{_GENERAL}(?:{_WORD} in )?{_PLURAL}",
    ),
    Cue("永远|绝对|任何时候|再也|千万", after="都?(?:不要|别|不能|不可以|不准|不许)"),
    Cue("; 禁止|; 严禁|; 切记|; 牢记|; 记住 ;|; 请记住|给我记住", after=_NO_QUESTION),
    Cue("不要|别", before="; 你?", after="(?:总是|老是?|每次|再[用加写])"),
    Cue("老是|总是|动不动|擅自|自作主张", before="不要|别"),
    Cue("你总是|你老是|你怎么总是|你怎么老是|每次都要 ;|老规矩|公司规定"),
    Cue("; 不要用|; 别用|; 不要使用", after=_GENERAL_CHINESE),
    Cue("一律|; 始终|; 永远|; 总是", after=f"{_ORDER_CHINESE}|使用|保持"),
    Cue(
        "; 每次",
        after=r"[^;]{0,20}(?:[前后完]|的?时候?)(?: ; )?(?:你?都[要先得跑用]|记得|要先|必须|一定要)",
    ),
    Cue(
        "前先|前要先|前必须|前记得|前一定要", before="(?:提交|推送|合并|发布|上线|部署)(?:代码)?之?"
    ),
    Cue("说了|说过|讲了|讲过|强调", after="你?(?:多少|好几|很多|几)[次遍]"),
    Cue(
        "我们|咱们|团队|这个项目|本项目",
        after=rf"[^;]{{0,6}}(?:不用|只用|从不|统一用|的?(?:规范|约定|惯例|规矩)是){_NO_QUESTION}",
    ),
    Cue("; 不对 ; ", after="(?:我们|咱们|这个项目|本项目)用"),
    Cue("我习惯|我不喜欢|我不太喜欢|我更喜欢|我讨厌", after=f"(?!第|方案|你的){_GENERAL_CHINESE}"),
    Cue("用中文|用英文|说中文", before="; (?:跟我|和我)?", after="回答|回复|跟我|和我|交流|就"),
)

# Says how things are done. It is a rule beside an objection, and alone may be mere description.
HABIT = (
    Cue(
        " should | shouldn't | must | need a | belong | go through | goes through ",
        before=rf"; (?!(?:the|i|we|you|{_POINTER}) )"
        rf"(?:(?:all|every|any) {_REST}|(?:{_WORD} ){{0,2}}[a-z]+s)",
    ),
    Cue("; we ", after="(?:only |don't )?(?:use|do|keep|write|put|follow|prefer|deploy|pin) "),
    Cue("; this |; our ", after=f"{_OURS} (?:is|uses) "),
    Cue("; i prefer |; i like |; i use |; i don't want ", after=_GENERAL),
    Cue(" in this | in our | for this ", after=_OURS),
    Cue(" everywhere | anywhere | every time | is always | are always | is never | are never "),
    Cue("; 所有|都要|统一|咱们|我们这边|我们团队|这个项目|这个仓库", after=_NO_QUESTION),
)

# Too weak to call anything a rule, but worth a model's look.
HINT = (
    Cue(" should | must | always | never | only | prefer | don't | not | no | every | remember "),
    Cue("不要|别|不用|不能|必须|只能|应该|每次|记得|都"),
)

# Objects to what the agent did, with no sign that it holds beyond the task.
OBJECTION = (
    Cue("; no |; nope |; nah ", before="^(?:; wait )?", after=f"(?:no )*; {_WORD} {_WORD} "),
    Cue("; no ", before="^", after=f"(?:no|i|you|we|it|it's|that|that's|not|wait) |{_ORDER}"),
    Cue(
        "; stop ;|; wrong |; not that |; not this |; not there |; not like |; not quite ",
        before="^",
    ),
    Cue("; close ; |; almost ; ", before="^"),
    Cue(" the wrong ", before=r"(?:ed|ing| in| on| is|'s|got)", after="(?!password)"),
    Cue(
        "; that's |; that is |; this is |; you're |; it's ",
        after=r"(?:\S+ly |way |still )?(?:wrong|incorrect|backwards|overkill|over-?engineered|too "
        r"|unnecessary|not (?:right|correct|true|it|the|what|how|where))",
    ),
    Cue("; too |; way too ", after=f"{_WORD} "),
    Cue(" not what i | i meant | i said | i told you | i asked for | i asked you | who told you "),
    Cue(" i didn't | i never ", after="(?:ask|say|said|tell|told|mean|want)"),
    Cue(" i was talking about | i am talking about | i only asked | i wanted a | i only wanted "),
    Cue(
        "; you |; you've |; you're ",
        after=r"(?:just |also |still )?(?:didn't|haven't|shouldn't|should have|were supposed|forgot"
        r"|broke|left|put|made|wrote|got|(?!need|mentioned|suggested|asked|fixed|nailed|going)"
        rf"[a-z]+(?:ed|ing)) {_NO_QUESTION}",
    ),
    Cue(" you added| you left| you changed", before=f"(?:remove|delete|drop|take out) {_REST}"),
    Cue(" why did you | why are you | why didn't you | why would you | why not just "),
    Cue("; undo |; revert |; roll back ", after="(?:that|this|it|those|your|what|the last|;)"),
    Cue(" back ", before=rf"; (?:put|change|switch|bring|move|add|go)(?: {_WORD}){{0,4}}"),
    Cue(" alone ;| as is ;| as it was ;| for now ", before=f"; (?:leave|keep|skip) {_REST}"),
    Cue("; no need to |; no need for |; let's not |; can you not |; could you not "),
    Cue("; hold off |; you misread |; you misunderstood "),
    Cue("; shouldn't ", after="(?:we|you|it|that|this) "),
    Cue("; i don't think ", after="(?:we|you) (?:should|need) "),
    Cue("; i don't want |; we don't want |; i'd rather "),
    Cue(
        "; don't ",
        after="(?!know|see|think|understand|get|have|remember|care|mind|worry|forget|you|we)",
    ),
    Cue(" instead ", before="^(?!; what )[^?]*", after="[;?]"),
    Cue("; not ", before=".", after="(?:the|an?|_) "),
    Cue("; ugh |; argh |; wtf |; wait ; ", before="^", after=r"[^?]{20,}$"),
    Cue(" again ;", before=f"; you {_REST}"),
    Cue(
        "; 不对|; 不是 ;|; 不 ;|; 不行 ;|; 错了|; 停 ;|; 停下|; 打住|; 不是这|; 不是那", before="^"
    ),
    Cue("不对|不好", before="(?:这样|那样|思路|方向|理解|[写改说做][得的])(?:完全|根本)?"),
    Cue("错|反了", before="(?<!我)[搞弄改写解看用放删选找算]", after="(?!误)"),
    Cue(
        "; 你",
        after=r"[^;]{0,12}(?:漏|忘|少|改坏|弄坏|删了|删掉了|没有?[按改加跑看])|又|把[^;]+了|这",
    ),
    Cue("你为什么|你为啥|你干嘛|你怎么", after="[没不又把删改加动]"),
    Cue(
        "不是我要的|不是我想要的|我说的是|我要的是|我指的是|我的意思是|我是说|我让你|没让你|谁让你"
    ),
    Cue("改回|换回|加回|放回|退回|撤销|撤回|还是用原来|重来|重写 ;|多此一举|过度设计|而不是"),
    Cue("太", after="(?:啰嗦|复杂|冗长|长|绕|深|浅|正式)了"),
    Cue(
        "不要|别|不用|不需要|没必要",
        before="; (?:这次|这里|先|你)?就?",
        after="(?![的人谢了]|客气|担心|急)",
    ),
    Cue("; 只改|; 只需要改"),
)

# Only looks like an objection: a go-ahead, a fix that did not help, or the person's own slip.
HARMLESS = (
    Cue(
        "; no |; nope |; nah ",
        after=r"(?:; )?(?:it |it's |i'm |i )?"
        r"(?:still|same|nothing|not yet|i'll|haven't|didn't help)",
    ),
    Cue(" fine ;| all good | perfect ;| that's all | that's ok| that was it "),
    Cue(" i meant to | my bad | my mistake "),
    Cue("; 我刚把|; 我自己|; 我搞错|; 我弄错"),
    Cue(" you were right | you're right | i was wrong | i accidentally | right ?| correct ?"),
)

# Changes course. It corrects only if the person cut in to say it.
REDIRECTION = (
    Cue("; wait |; hold on |; use |; just |; only |; keep |; skip | instead of | rather than "),
    Cue("; 等等|; 等一下|; 改用|; 换成|; 直接|; 只|; 用"),
)

# Lets the agent go on, or asks it something.
GO_AHEAD = (
    Cue("; continue ;|; go ahead ;|; go on ;|; proceed ;|; try again ;|; retry ;|; 继续|; 可以 ;"),
    Cue(" ? ; |吗 ; |呢 ; ", after="$"),
)

# Limits an instruction to the present occasion.
FOR_NOW = (
    Cue(" for now | this time | this once | right now | yet | today | until | temporarily "),
    Cue(" for this | in this ", after=f"(?!{_OURS})"),
    Cue("这次|这回|本次|暂时|先别|先不|目前|今天|临时"),
)

# Opens a task, to which the dos and don'ts that follow belong.
TASK = (
    Cue(
        "; ",
        before="^",
        after=r"(?:(?:can|could) (?:you|we) (?:please )?|let's |i (?:want|need) (?:you )?to )?"
        r"(?:add|analy[sz]e|build|create|debug|design|draft|explain|find|fix|generate|help|implement"
        r"|investigate|migrate|refactor|rename|review|rewrite|summari[sz]e|translate|update"
        r"|write) ",
    ),
    Cue("; you are a|; your task |; your job |; act as |; 你是一", before="^"),
    Cue("; 帮我|; 写一|; 写个|; 实现|; 新增|; 添加|; 创建|; 生成|; 设计|; 分析|; 翻译", before="^"),
)

# Introduces someone else's words.
CITATION = (
    Cue(" says | said | wrote | suggests | recommends ", before=r"^;(?: \S+){1,5}(?<! i)(?<! you)"),
    Cue(
        " reviewer ;| feedback ;| nit ;| requirements ;| spec ;|意见 ;|需求 ;", before=f"^;{_REST}"
    ),
    Cue("; according to | severity ;| this feedback | this comment | review comment"),
    Cue(
        "说|写着|提示|反馈|建议",
        before="^; [^;你我]{0,6}(?:文档|文章|同事|客户|用户|日志|有人)[里上]?",
    ),
)
