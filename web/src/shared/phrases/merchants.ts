import type { Phrases } from "./phrases";

/** The phrases of merchants, their keys and their webhooks. */
export const merchantPhrases = {
  Merchant: ["商家", "Comercio"],
  "Add a merchant": ["添加商家", "Añadir un comercio"],
  "Add the merchant": ["创建商家", "Añadir el comercio"],
  "Find a merchant": ["查找商家", "Buscar un comercio"],
  "No merchant matches.": ["没有匹配的商家。", "Ningún comercio coincide."],
  "No merchants yet. They are the businesses that send you orders.": [
    "还没有商家。商家是向你下单的商户。",
    "Aún no hay comercios. Son los negocios que te envían pedidos.",
  ],
  "Name of the business": ["商户名称", "Nombre del negocio"],
  "Where couriers collect": ["骑手取货地点", "Dónde recogen los repartidores"],
  "Whom to ask for": ["联系人", "Por quién preguntar"],
  "They confirm orders that others place for them": [
    "他人代下的订单需商家确认",
    "Confirma los pedidos que otros hacen en su nombre",
  ],
  "ID (optional)": ["ID（可选）", "ID (opcional)"],
  "Only if your own systems already have one for them.": [
    "仅当你的系统已有该商家的 ID 时填写。",
    "Solo si tus sistemas ya tienen uno para este comercio.",
  ],
  "Copy it now. It will not be shown again.": ["请立即复制，之后不再显示。", "Cópialo ahora. No se volverá a mostrar."],
  "Make the key": ["生成密钥", "Crear la clave"],
  "What it is for": ["用途", "Para qué es"],
  Ended: ["已失效", "Caducada"],
  "Ends {0}": ["{0} 失效", "Caduca el {0}"],
  Replace: ["更换", "Sustituir"],
  "You get a new key. This one goes on working for 24 hours.": [
    "你将获得新密钥，旧密钥在 24 小时内仍然有效。",
    "Recibes una clave nueva. Esta sigue sirviendo 24 horas.",
  ],
  Revoke: ["吊销", "Revocar"],
  "The key stops working now. Whatever uses it can place no more orders.": [
    "密钥立即失效，使用它的系统将无法再下单。",
    "La clave deja de servir ya. Lo que la use no podrá hacer más pedidos.",
  ],
  "New key": ["新建密钥", "Nueva clave"],
  "API keys": ["API 密钥", "Claves de API"],
  "API key": ["API 密钥", "Clave de API"],
  "No keys. With one, which an admin makes, a shop's own system can place orders.": [
    "还没有密钥。管理员创建密钥后，商家的系统即可下单。",
    "No hay claves. Con una, que crea un administrador, el sistema del comercio puede hacer pedidos.",
  ],
  "These could not be sent. The oldest are first.": [
    "以下事件发送失败，最早的在前。",
    "Estos no se pudieron enviar. Los más antiguos van primero.",
  ],
  "Events to send again to {1}: {0}.": ["将向 {1} 重新发送 {0} 个事件。", "Eventos que se reenviarán a {1}: {0}."],
  "It gets the events of every merchant's orders in this city.": [
    "它将收到本城市所有商家订单的事件。",
    "Recibe los eventos de los pedidos de todos los comercios de esta ciudad.",
  ],
  "Web address": ["网址", "Dirección web"],
  "Only these events (optional)": ["仅限这些事件（可选）", "Solo estos eventos (opcional)"],
  "New secret": ["更换签名密钥", "Nuevo secreto"],
  "You get a new secret. For 24 hours, events are signed with the old one too.": [
    "你将获得新的签名密钥。24 小时内，事件也会用旧密钥签名。",
    "Recibes un secreto nuevo. Durante 24 horas, los eventos se firman también con el anterior.",
  ],
  "Nothing more is sent to {0}. Events that it has not had, and never will: {1}.": [
    "不再向 {0} 发送任何内容，未送达的 {1} 个事件将被丢弃。",
    "No se envía nada más a {0}. Eventos que no ha recibido ni recibirá: {1}.",
  ],
  "Add a webhook": ["添加 Webhook", "Añadir un webhook"],
  "No webhooks. One tells another system of each change to an order.": [
    "还没有 Webhook。它会把订单的每次变化通知给其他系统。",
    "No hay webhooks. Un webhook avisa a otro sistema de cada cambio en un pedido.",
  ],
  "Signing secret": ["签名密钥", "Secreto de firma"],
  "Estimate when orders with no ready time will be ready": [
    "未填可取货时间的订单，自动预估备货时间",
    "Estimar cuándo estarán listos los pedidos que no lo indiquen",
  ],
} satisfies Phrases;
