export const examples = [
  {
    lang: "en",
    name: "Restaurant",
    text: "The dumplings were delicious. Sadly, the waiter was rude and forgot our drinks.",
  },
  { lang: "en", name: "Laptop", text: "I love this laptop. The screen is sharp and the battery lasts all day." },
  { lang: "zh", name: "酒店", text: "房间又小又吵，前台态度也很差。不会再住了。" },
  { lang: "zh", name: "手机", text: "屏幕很清楚，拍照也漂亮。就是电池不太耐用。" },
  { lang: "vi", name: "Mua sắm", text: "Áo đẹp, vải mát, shop giao hàng rất nhanh. Sẽ mua tiếp!" },
  { lang: "vi", name: "Tai nghe", text: "Âm thanh quá tệ, pin cũng yếu. Nhắn tin thì shop không trả lời." },
  { lang: "es", name: "Hotel", text: "La habitación era preciosa. El desayuno, en cambio, fue muy pobre." },
  { lang: "ja", name: "通販", text: "配送は早かったです。でも箱が潰れていて残念でした。" },
  { lang: "ar", name: "مطعم", text: "الطعام لذيذ جدا. لكن الخدمة بطيئة والأسعار مرتفعة." },
];
