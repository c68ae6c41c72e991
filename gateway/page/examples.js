// Model-written problems to try, as [label, text].

export const EXAMPLES = {
  en: [
    ["Shopping", "Nora buys 4 sketchbooks at $6 each and pays with a $50 note. How much change does she get?"],
    ["Fractions", "After reading 2/5 of a novel, Omar still has 96 pages left. How many pages does the novel have?"],
    ["Percent", "In a seed trial, forty-five seeds sprouted and 3 did not. What percent of the seeds sprouted?"],
    ["Circles", "A round pond has a radius of 6 metres. What is its area in square metres? Use 3.14 for π."],
    [
      "A spare number",
      "Priya is 9 years old. She packs 84 biscuits into tins that hold 12 each. How many tins does she fill?",
    ],
  ],
  zh: [
    ["购物", "王老师买了4本画册，每本18元，付给售货员100元，应找回多少元？"],
    ["分数", "一本童话书，小雨读了全书的2/5，还剩96页没有读。这本书一共有多少页？"],
    ["百分数", "科学小组做发芽试验，有四十五粒种子发了芽，3粒没有发芽。发芽率是多少？"],
    ["圆", "公园里有一个圆形喷水池，半径是6米。它的面积是多少平方米？"],
    ["多余条件", "乐乐今年9岁，她把84块饼干装进盒子，每盒装12块，可以装多少盒？"],
  ],
};
