"""A courier who stands at one point, takes the first work on offer, and delivers it.

Usage: TOKEN=... python courier.py HOST:PORT LAT LNG

docs/integrate/courier-apps.md says how to generate the modules that it imports.
"""

import asyncio
import os
import random
import sys
import uuid
from collections.abc import AsyncIterator

import grpc
from courierd.v1 import command_pb2 as commands
from courierd.v1 import common_pb2 as common
from courierd.v1 import courier_pb2 as couriers
from courierd.v1 import courier_stream_pb2 as stream
from courierd.v1 import courier_stream_pb2_grpc as service
from courierd.v1 import order_pb2 as orders

FIX_EVERY_SECONDS = 5
RECONNECT_AFTER = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)


def next_command(state: stream.CourierState) -> commands.Command | None:
    """Decides from the latest state alone, as a screen would be drawn."""
    if state.availability != couriers.AVAILABILITY_ONLINE:
        return commands.Command(go_online=commands.GoOnline())
    for job in state.jobs:
        if job.state == orders.ORDER_STATE_ASSIGNED:
            return commands.Command(pick_up=commands.PickUp(order_id=job.order_id))
        if job.state == orders.ORDER_STATE_PICKED_UP:
            return commands.Command(depart=commands.Depart(order_id=job.order_id))
        pin = input("The recipient's PIN: ") if job.required_proof.pin else ""
        return commands.Command(deliver=commands.Deliver(order_id=job.order_id, pin=pin))
    for offer in state.offers:
        return commands.Command(accept=commands.Accept(offer_id=offer.id))
    for listing in state.pool:
        return commands.Command(grab=commands.Grab(listing_id=listing.id))
    return None


class Courier:
    def __init__(self, point: common.Point) -> None:
        self.fix = stream.ConnectRequest(fix=common.Fix(point=point))
        self.state = stream.CourierState()
        # It outlasts the stream. A real app also stores it, to outlast a restart.
        self.unanswered: commands.Command | None = None

    async def requests(self, queue: asyncio.Queue[commands.Command]) -> AsyncIterator[stream.ConnectRequest]:
        while True:
            yield self.fix
            try:
                command = await asyncio.wait_for(queue.get(), FIX_EVERY_SECONDS)
            except TimeoutError:
                continue
            yield stream.ConnectRequest(command=command)

    async def work(self, channel: grpc.aio.Channel) -> None:
        """Holds one stream, until a delivery is acknowledged."""
        queue: asyncio.Queue[commands.Command] = asyncio.Queue()
        if self.unanswered is not None:
            queue.put_nowait(self.unanswered)
        headers = [("authorization", "Bearer " + os.environ["TOKEN"])]
        async for message in service.CourierStreamServiceStub(channel).Connect(self.requests(queue), metadata=headers):
            if message.HasField("state"):
                self.state = message.state
            elif message.HasField("ignored"):
                print("ignored:", message.ignored.message)
            elif self.unanswered is not None and message.result.command_id == self.unanswered.id:
                if message.result.refusal.retryable:
                    await asyncio.sleep(1)
                    queue.put_nowait(self.unanswered)
                    continue
                print(self.unanswered.WhichOneof("action"), "ok" if message.result.ok else message.result.refusal.message)
                if message.result.ok and self.unanswered.HasField("deliver"):
                    return
                self.unanswered = None
                if not message.result.ok:
                    await asyncio.sleep(1)
            if self.unanswered is None and (command := next_command(self.state)) is not None:
                command.id = str(uuid.uuid4())
                self.unanswered = command
                queue.put_nowait(command)


async def main(address: str, lat: str, lng: str) -> None:
    courier = Courier(common.Point(lat=float(lat), lng=float(lng)))
    while True:
        async with grpc.aio.insecure_channel(address, options=[("grpc.keepalive_time_ms", 15000)]) as channel:
            try:
                return await courier.work(channel)
            except grpc.aio.AioRpcError as error:
                if error.code() not in RECONNECT_AFTER:
                    sys.exit(f"turned away: {error.details()}")
        await asyncio.sleep(random.uniform(0.5, 3))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
