import type { Phrases } from "./phrases";

/** The phrases of the reports' tables. */
export const reportPhrases = {
  "Choose a first day, and a last day that is not before it.": [
    "请选择开始日期，以及不早于它的结束日期。",
    "Elige un primer día y un último día que no sea anterior.",
  ],
  "Total of all {0}": ["全部 {0} 项合计", "Total ({0})"],
  "Couriers' earnings": ["骑手收入", "Ganancias de los repartidores"],
  "Orders on account": ["月结订单", "Pedidos a cuenta"],
  "Charged to the merchant": ["向商家收取", "Cargado al comercio"],
  "Customers' orders": ["顾客的订单", "Pedidos de clientes"],
  "Charged to customers": ["向顾客收取", "Cargado a clientes"],
  "Arrival estimates": ["送达预估", "Estimaciones de llegada"],
  "Once orders of these days are delivered, this shows how close to their estimates they came.": [
    "这些日期的订单送达后，这里会显示实际时间与预估相差多少。",
    "Cuando se entreguen pedidos de estos días, aquí verás cuánto se acercaron a su estimación.",
  ],
  "On average, orders arrived {0} from the time estimated when they were placed. {1} came by the end of their range.": [
    "实际送达与下单时的预估平均相差 {0}。{1} 的订单在预估时段结束前送达。",
    "En promedio, los pedidos llegaron a {0} de la hora estimada al hacerlos. El {1} llegó antes del final de su franja.",
  ],
  "Mean error, in minutes": ["平均误差（分钟）", "Error medio, en minutos"],
  "Mean error": ["平均误差", "Error medio"],
  "Arrived by the end of the range (the aim is {0})": [
    "在时段结束前送达（目标 {0}）",
    "Llegaron antes del final de la franja (la meta es {0})",
  ],
  Hour: ["时段", "Hora"],
  "By hour of the day": ["按小时", "Por hora del día"],
  "By day": ["按日", "Por día"],
  Grouping: ["分组方式", "Agrupación"],
  "As a table": ["查看表格", "Como tabla"],
  "On balance": ["总体偏差", "En conjunto"],
  "Width of the range": ["时段长度", "Ancho de la franja"],
  "By its end": ["结束前送达", "Antes de su final"],
  "{0} early": ["早 {0}", "{0} antes"],
  Kitchens: ["出餐", "Cocinas"],
  "Kitchens that keep couriers waiting": ["让骑手久等的商家", "Cocinas que hacen esperar a los repartidores"],
  "Once couriers have arrived at merchants' pickups in these days, this shows where they waited longest.": [
    "这些日期有骑手到店取货后，这里会显示他们在哪里等得最久。",
    "Cuando los repartidores hayan llegado a recoger a comercios en estos días, aquí verás dónde esperaron más.",
  ],
  "No courier had to wait.": ["骑手无需等待。", "Ningún repartidor tuvo que esperar."],
  "A courier waited {0}.": ["骑手等了 {0}。", "Un repartidor esperó {0}."],
  "Couriers waited {0} in all, or {1} an order.": [
    "骑手共等了 {0}，平均每单 {1}。",
    "Los repartidores esperaron {0} en total, o {1} por pedido.",
  ],
  "Usually ready {0} later than they say, give or take {1}.": [
    "通常比所报时间晚 {0}备好，上下浮动 {1}。",
    "Suelen tenerlo {0} más tarde de lo que dicen, con un margen de {1}.",
  ],
  "Usually ready {0} sooner than they say, give or take {1}.": [
    "通常比所报时间早 {0}备好，上下浮动 {1}。",
    "Suelen tenerlo {0} antes de lo que dicen, con un margen de {1}.",
  ],
  "Usually ready when they say, give or take {0}.": [
    "通常按所报时间备好，上下浮动 {0}。",
    "Suelen tenerlo cuando dicen, con un margen de {0}.",
  ],
  "An order takes them about {0}.": ["备一单约需 {0}。", "Tardan aprox. {0} en preparar un pedido."],
} satisfies Phrases;
