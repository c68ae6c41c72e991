// The gateway gives reasons in English. These are the ones that a teacher meets, in Chinese.

const REASONS = [
  // Why a problem was refused.
  [/^the problem is empty/, "题目是空的，请输入题目。"],
  [/^only Chinese and English/, "只能读懂中文和英文，请先把题目翻译过来。"],
  [/^no quantities were found/, "没有找到数量，请输入一道带数字的题。"],
  [/at most (\d+) characters, not (\d+)/, "题目最多 $1 个字符，现在有 $2 个，请缩短。"],
  [/at most (\d+) quantities, not (\d+)/, "一道题最多含 $1 个数量，现在有 $2 个，请拆成几道题。"],
  [/over the model's window|^the body is over/, "题目太长，请缩短。"],
  [/(?:at most|limit of) ([\d,]+) digits/, "数字最多 $1 位，请改小一些。"],
  [/^no expression that fits/, "列出的算式都算不出结果，请检查是否有除以 0 的情况。"],
  [/not valid Unicode/, "文字里有无法识别的字符，请重新输入。"],

  // Why an answer is unsure.
  [/looks like program code/, "这看起来是程序代码，请输入应用题或算式。"],
  [/refers to a picture or table/, "题目提到了图或表，请把图表里的信息写成文字。"],
  [/asks for a proof/, "题目要求证明或说明理由，请改成只求一个数。"],
  [/asks several things/, "题目里有好几问，请一次只问一个。"],
  [/asks who, which or whether/, "题目问的是“谁”“哪个”或“是否”，请改成只求一个数。"],
  [/^the text asks nothing/, "没有找到问题，请在末尾写上要求什么。"],
  [/given only as "some"/, "有的数量只说了“一些”，请写明是多少。"],

  // Why an expression cannot be taught.
  [/divides by zero/, "算式里有除以 0 的情况，除数不能是 0。"],
  [/^0\^0 has no value/, "0 的 0 次方没有意义。"],
  [/even root of a negative/, "负数不能开偶次方。"],
  [/^a bracket is never closed/, "少了右括号。"],
  [/ends where a number should follow/, "算式还没写完，末尾少一个数。"],
  [/^(?:cannot read|did not expect) ['"](.*)['"] in the expression/, "算式里的“$1”读不懂，请检查。"],
  [/^cannot read the words in ['"](.*)['"]/, "“$1”里的文字读不懂，请只写算式。"],
  [/^['"](.*)['"] is not a known function/, "不认识“$1”，请只用数字和运算符号。"],
  [/has no equation|expression is empty|^found no expression/, "没有找到算式，请输入算式。"],
  [/more than one unknown|one equation in one unknown/, "请写一个算式，或只含一个未知数的方程。"],
  [/has an unknown but is not an equation/, "式子里有未知数，请写成带等号的方程。"],
  [/^the step ['"]?(.*?)['"]? gives (.*), not (.*)/, "“$1”这一步算得 $2，不是 $3。"],
  [/^there are several expressions/, "这几个算式不是同一种解法的步骤，请只写一种解法。"],
  [/^a ratio of three terms/, "三项的连比没有单一的值。"],
  [/^(\w+) needs whole numbers/, "$1 只能用于整数。"],
  [/^the expression is (?:longer|nested deeper)/, "算式太长或括号层数太多，请化简。"],

  // Keys, and the state of the server.
  [/needs a valid API key/, "这台服务器需要有效的 API 密钥。"],
  [/need a valid write key|may only read/, "教题和撤销需要有写入权限的密钥。"],
  [/has only read keys|listens beyond loopback/, "这台服务器没有开放教题，请管理员用 --write-key 启动。"],
  [/over plain HTTP/, "通过这个网址教题需要写入密钥。请管理员用 --write-key 启动，或改用 HTTPS、localhost 访问。"],
  [/without --retriever/, "这台服务器没有连接题库。"],
  [/try again shortly/, "服务器正忙，请稍后再试。"],
  [/^no answer within|did not answer in time/, "等待超时，请稍后再试。"],
  [/^cannot reach|still starting/, "暂时连不上服务，请确认它已启动，然后再试一次。"],
];

/** A reason that is not listed stays in English, which says more than a vague sentence would. */
export function inChinese(message) {
  for (const [pattern, chinese] of REASONS) {
    const found = pattern.exec(message);
    if (found) return chinese.replace(/\$(\d)/g, (_, group) => found[group]);
  }
  return `无法完成：${message}`;
}
