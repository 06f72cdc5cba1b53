// Made-up reviews of a clothes shop whose deliveries get worse, to try the page with.

import type { Language } from "../preferences.js";

interface Sample {
  header: string;
  products: string[];
  happy: string[];
  late: string[];
  unhappy: string[];
}

const SAMPLES: Record<Language, Sample> = {
  en: {
    header: "Date\tProduct\tReview",
    products: ["Linen shirt", "Rain jacket", "Canvas shoes"],
    happy: [
      "Lovely fabric and a perfect fit.",
      "Great quality for the price.",
      "Fast delivery and neat packaging, thank you!",
      "The staff were very helpful. I will order again.",
      "I love it, the colour is beautiful. A bit expensive, but I am very happy.",
    ],
    late: [
      "Delivery took three weeks. Never again.",
      "The courier was late twice and left the parcel in the rain.",
      "I love it, the quality is excellent, though delivery was slow.",
    ],
    unhappy: [
      "The size is far too small.",
      "Poor quality: the seam split after one wash.",
      "The box was crushed, and customer service never replied.",
    ],
  },
  zh: {
    header: "日期\t商品\t评论",
    products: ["亚麻衬衫", "防雨外套", "帆布鞋"],
    happy: [
      "面料很舒服，尺码刚刚好。",
      "质量很好，价格也实惠。",
      "物流很快，包装也很仔细，谢谢！",
      "客服很耐心，下次还会来买。",
      "非常喜欢，颜色很漂亮。价格有点贵，不过很满意。",
    ],
    late: ["物流太慢了，等了三个星期。", "快递一拖再拖，还把包裹扔在雨里。", "很喜欢，质量特别好，就是物流有点慢。"],
    unhappy: ["尺码太小了，根本穿不上。", "质量很差，洗了一次就开线。", "包装都压坏了，客服也不理人。"],
  },
  vi: {
    header: "Ngày\tSản phẩm\tĐánh giá",
    products: ["Áo sơ mi", "Áo khoác", "Giày vải"],
    happy: [
      "Vải mát, kích cỡ vừa như in.",
      "Chất lượng tốt, giá lại rẻ.",
      "Giao hàng nhanh, đóng gói cẩn thận, cảm ơn shop!",
      "Nhân viên tư vấn nhiệt tình, sẽ mua tiếp.",
      "Rất ưng, màu đẹp lắm. Giá hơi cao nhưng rất hài lòng.",
    ],
    late: [
      "Giao hàng quá chậm, chờ tận ba tuần.",
      "Giao hàng trễ hẹn hai lần, còn để hàng ngoài mưa.",
      "Rất thích, chất lượng tuyệt vời, chỉ là giao hàng hơi chậm.",
    ],
    unhappy: [
      "Kích cỡ quá nhỏ, không dùng được.",
      "Chất lượng kém, giặt một lần đã bung chỉ.",
      "Hộp móp méo, nhắn tin thì shop không trả lời.",
    ],
  },
};

/** For each month: its happy reviews, those about late delivery, and the other unhappy ones. */
const MONTHS = [
  [34, 2, 5],
  [31, 3, 4],
  [38, 2, 6],
  [35, 7, 5],
  [30, 11, 4],
  [29, 16, 6],
];

export function sampleFile(language: Language): File {
  const { header, products, happy, late, unhappy } = SAMPLES[language];
  const lines = MONTHS.flatMap((counts, month) => {
    const texts = [happy, late, unhappy].flatMap((kind, at) =>
      Array.from({ length: counts[at] ?? 0 }, (_, index) => kind[(index + month) % kind.length]),
    );
    return texts.map((text, index) => {
      const day = String(1 + ((11 * index) % 28)).padStart(2, "0");
      return [`2025-0${month + 1}-${day}`, products[(index >> 1) % products.length], text].join("\t");
    });
  });
  return new File([[header, ...lines.sort()].join("\n")], "sample.tsv");
}
