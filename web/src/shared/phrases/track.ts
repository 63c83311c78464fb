import type { Phrases } from "./phrases";

/** The tracking page's phrases. */
export const trackPhrases = {
  "The time will show here once the delivery is planned.": [
    "配送排定后，这里会显示时间。",
    "La hora aparecerá aquí cuando se planifique la entrega.",
  ],
  "expected arrival": ["预计送达", "llegada prevista"],
  "any moment now": ["即将送达", "en cualquier momento"],
  "Ask whoever sent it for a new one.": ["请向发送者索取新链接。", "Pide uno nuevo a quien te lo envió."],
  "Comment (optional)": ["评价（可选）", "Comentario (opcional)"],
  "Courier found": ["骑手已接单", "Repartidor encontrado"],
  "Finding a courier": ["正在寻找骑手", "Buscando repartidor"],
  "Give this PIN at the door": ["收货时请告知收货码", "Di este PIN en la puerta"],
  "Going back to the sender": ["正在退回寄件人", "Volviendo al remitente"],
  "Have {0} ready to pay in cash.": ["请准备好现金 {0}。", "Ten a la mano {0} para pagar en efectivo."],
  "How was it?": ["这次配送怎么样？", "¿Qué tal fue?"],
  "in about {0} min": ["约 {0} 分钟后", "en aprox. {0} min"],
  "in {0} to {1} min": ["{0} 至 {1} 分钟后", "dentro de {0} a {1} min"],
  "within {0} min": ["{0} 分钟内", "en {0} min o menos"],
  "It could not be delivered": ["未能送达", "No se pudo entregar"],
  "No connection. This may be out of date.": [
    "网络已断开，信息可能不是最新的。",
    "Sin conexión. Puede que esto no esté al día.",
  ],
  "On its way to you": ["正在送往你处", "Va de camino"],
  "Order received": ["订单已收到", "Pedido recibido"],
  "Order {0}": ["订单 {0}", "Pedido {0}"],
  "Other stops before yours: {0}. Your courier shows on the map when yours is next.": [
    "前面还有 {0} 站。轮到你时，地图上会显示骑手位置。",
    "Paradas antes de la tuya: {0}. Verás al repartidor en el mapa cuando la tuya sea la siguiente.",
  ],
  "Returned to the sender": ["已退回寄件人", "Devuelto al remitente"],
  "Thank you. You gave {0} of 5.": ["谢谢！你给了 {0} 星。", "Gracias. Has dado {0} de 5."],
  "This link is not complete": ["链接不完整", "Este enlace está incompleto"],
  "This order was cancelled": ["订单已取消", "Este pedido se canceló"],
  "Waiting for payment": ["等待支付", "Pendiente de pago"],
  "Your courier has it": ["骑手已取货", "Tu repartidor ya lo tiene"],
  "Your courier is going to collect it": ["骑手正前往取货", "Tu repartidor va a recogerlo"],
  "Your delivery": ["你的配送", "Tu entrega"],
  "{0} of 5": ["{0} 星", "{0} de 5"],
} satisfies Phrases;
