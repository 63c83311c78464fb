import type { Phrases } from "./phrases";

/** The phrases that say what a change of settings, tariffs or zones will do. */
export const settingsPhrases = {
  Restore: ["恢复", "Restaurar"],
  "The settings in use are the same.": ["当前设置与此相同。", "Los ajustes en uso son iguales."],
  "These change at once, as a new version. The bad weather switch stays as it is.": [
    "以下各项立即更改，并成为新版本。恶劣天气开关保持不变。",
    "Esto cambia de inmediato, como una versión nueva. El interruptor de mal tiempo queda como está.",
  ],
  "Back to version {0}": ["恢复到版本 {0}", "Vuelta a la versión {0}"],
  "Service radius (m)": ["服务半径（米）", "Radio de servicio (m)"],
  "Version {0}, of {1}, takes its place. The base amount goes from {2} to {3}.": [
    "将由 {1} 的版本 {0} 接替。起步价从 {2} 变为 {3}。",
    "La sustituye la versión {0}, del {1}. El importe base pasa de {2} a {3}.",
  ],
  "Also end the older versions for these orders": [
    "同时结束适用于这些订单的旧版本",
    "Terminar también las versiones anteriores para estos pedidos",
  ],
  now: ["现在", "ahora"],
  "It prices new orders from {0}, with no end.": [
    "自{0}起用于新订单，没有结束时间。",
    "Se aplica a los pedidos nuevos desde {0}, sin fecha de fin.",
  ],
  "It prices new orders from {0} until {1}.": [
    "自{0}起至 {1} 用于新订单。",
    "Se aplica a los pedidos nuevos desde {0} hasta {1}.",
  ],
  "Starts (empty is now)": ["开始（留空为现在）", "Empieza (vacío es ahora)"],
  "Ends (empty is never)": ["结束（留空为永不）", "Termina (vacío es nunca)"],
  "Placed orders keep their price.": ["已下的订单价格不变。", "Los pedidos ya hechos conservan su precio."],
  "Still to come": ["尚未生效", "Programada"],
  Superseded: ["已被取代", "Sustituida"],
  "Enter more than {0}.": ["请输入大于 {0} 的数。", "Escribe más de {0}."],
  "Orders that the draft fails to deliver: {0} more.": [
    "草稿下未送达的订单多了 {0} 单。",
    "Pedidos que el borrador deja sin entregar: {0} más.",
  ],
  "An order that is never delivered counts as waiting until an hour after the day ends.": [
    "始终未送达的订单，按等待到当天结束后一小时计算。",
    "Un pedido que nunca se entrega cuenta como si esperara hasta una hora después del fin de la jornada.",
  ],
  "One zone, named {0}": ["合为一个区域，名为 {0}", "Una sola zona, llamada {0}"],
  "Gets a new shape": ["更新范围", "Cambia de forma"],
  "New zone": ["新区域", "Zona nueva"],
  "These are the city's first zones. Orders outside them will be refused.": [
    "这是本城市的第一批区域。区域之外的订单将被拒绝。",
    "Son las primeras zonas de la ciudad. Se rechazarán los pedidos fuera de ellas.",
  ],
  "Name the zones by": ["区域名称取自", "Nombrar las zonas por"],
  "The file has several shapes. Choose what names them.": [
    "文件中有多个形状。请选择用什么作为名称。",
    "El archivo tiene varias formas. Elige qué les da nombre.",
  ],
  "This is the last zone. Without it, orders are taken anywhere within {0} of the city's centre. To stop orders, pause it instead.":
    [
      "这是最后一个区域。删除后，市中心 {0} 范围内都会接单。若要停止接单，请改为暂停。",
      "Es la última zona. Sin ella se aceptan pedidos en cualquier lugar a menos de {0} del centro. Para parar los pedidos, mejor páusala.",
    ],
  "Orders are no longer taken there, unless another zone covers the place. This cannot be undone.": [
    "除非有其他区域覆盖，该处将不再接单。此操作无法撤销。",
    "Ya no se aceptan pedidos allí, salvo que otra zona cubra el lugar. No se puede deshacer.",
  ],
  "Furthest ready time (s; 0 is 4 h)": ["可取货时间上限（秒，0 为 4 小时）", "Recogida más lejana (s; 0 son 4 h)"],
} satisfies Phrases;
