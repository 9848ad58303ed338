"""Fills in the demo's dialog. It also passes a strict type check, which must find the two mistakes."""

import asyncio

import foveal

with foveal.open("foveal-demo/mail.html") as page:
    page.click("Compose")
    page.type("To", "ada@example.com")
    page.type("Subject", "Lunch on Friday")
    page.click("Send")
    rows: list[list[str]] = page.table().rows
    assert rows[0][0] == "Billing"
    print(page.find("Sent:").elements[0].t)


async def count_rows() -> int:
    async with foveal.aio.open("foveal-demo/mail.html") as page:
        return (await page.table()).count


def mistakes(page: foveal.Session) -> None:
    page.click("Send", dubble=True)  # type: ignore[call-arg]
    print(page.table().rose)  # type: ignore[attr-defined]


assert asyncio.run(count_rows()) == len(rows)
