#!/usr/bin/python3
"""Opens a page in headless Chromium, and takes steps on it.

    drive.py PAGE [STEP ARGUMENT]...

Each step is a method of Visit. It fails if the page logs anything, or asks for
anything but itself.
"""

import base64
import json
import os
import pathlib
import sys

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.print_page_options import PrintOptions

# Chromium's own services stay off, and no name resolves.
FLAGS = [
    "--headless",
    "--window-size=1200,2400",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    # Starting these would take over a third of a visit's CPU time.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-extensions",
    "--disable-features=PreloadTopChromeWebUI,WebUIOmniboxPopup,"
    + "WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Visit:
    def __init__(self, browser):
        self.browser = browser
        self.urls = set()

    def open(self, page):
        """Another page, which saves starting another browser."""
        url = pathlib.Path(page).resolve().as_uri()
        self.urls.add(url)
        self.browser.get(url)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => setTimeout(arguments[0]))"
        )

    def click(self, selector):
        self.find(selector).click()

    def double(self, selector):
        webdriver.ActionChains(self.browser).double_click(self.find(selector)).perform()

    def text(self, selector):
        """Prints a line for each element, with plain spaces."""
        for element in self.browser.find_elements(By.CSS_SELECTOR, selector):
            print(" ".join(element.get_property("textContent").split()))

    def seen(self, selector):
        """As text does, but only what is visible."""
        for element in self.browser.find_elements(By.CSS_SELECTOR, selector):
            if element.is_displayed():
                print(" ".join(element.text.split()))

    def exact(self, selector):
        """Prints the number behind each rounded figure."""
        for element in self.browser.find_elements(By.CSS_SELECTOR, selector):
            print(element.find_element(By.TAG_NAME, "data").get_property("value"))

    def value(self, selector):
        print(self.find(selector).get_property("value"))

    def type(self, argument):
        selector, text = argument.rsplit("=", 1)
        keys = [Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB]
        self.find(selector).send_keys(*keys)

    def focus(self, selector):
        self.browser.execute_script("arguments[0].focus()", self.find(selector))

    def write(self, text):
        """Types over what the field in focus holds, and stays in it."""
        self.press("control+a")
        webdriver.ActionChains(self.browser).send_keys(text).perform()

    def press(self, keys):
        """Such as "tab shift+tab arrow_left enter a", wherever the focus is."""
        chain = webdriver.ActionChains(self.browser, duration=0)
        for chord in keys.split():
            *held, key = (getattr(Keys, k.upper(), k) for k in chord.split("+"))
            for modifier in held:
                chain.key_down(modifier)
            chain.send_keys(key)
            for modifier in held:
                chain.key_up(modifier)
        chain.perform()
        self.settle()

    def spot(self, argument):
        """Scrolls to SELECTOR, or SELECTOR@SHARE of its width; gives x and y."""
        selector, _, share = argument.partition("@")
        return self.browser.execute_script(
            """arguments[0].scrollIntoView({block: "nearest"});
            const box = arguments[0].getBoundingClientRect();
            return {x: box.left + box.width * arguments[1],
                    y: box.top + box.height / 2};""",
            self.find(selector),
            float(share or 0.5),
        )

    def hover(self, argument):
        event = {"type": "mouseMoved", **self.spot(argument)}
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)
        self.settle()

    def tap(self, argument):
        """With a finger."""
        for kind, points in ("touchStart", [self.spot(argument)]), ("touchEnd", []):
            event = {"type": kind, "touchPoints": points}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        self.settle()

    def reload(self, fragment):
        """With the fragment that the page has, unless another is given."""
        # The page's own timer, which writes the fragment, is due before this one.
        self.browser.execute_async_script("setTimeout(arguments[0], 150)")
        if fragment:
            self.browser.execute_script(
                "history.replaceState(null, '', arguments[0])", fragment
            )
        self.browser.refresh()
        self.settle()

    def drag(self, shares):
        """Across the first plot, between two shares of the time in view."""
        graph = self.find(".graph")
        width = self.find(".axis").size["width"]
        start, end = (
            round(graph.size["width"] / 2 - (1 - float(share)) * width)
            for share in shares.split(",")
        )
        chain = webdriver.ActionChains(self.browser).scroll_to_element(graph)
        chain.move_to_element_with_offset(graph, start, 0).click_and_hold()
        chain.move_to_element_with_offset(graph, end, 0).release().perform()

    def script(self, expression):
        print(self.browser.execute_script(f"return {expression}"))

    def scheme(self, name):
        features = [{"name": "prefers-color-scheme", "value": name}]
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": features}
        )
        self.settle()

    def size(self, argument, mobile=False):
        """Of the window, as WIDTHxHEIGHT."""
        width, height = map(int, argument.split("x"))
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1}
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", {**metrics, "mobile": mobile}
        )
        self.settle()

    def phone(self, argument):
        """A touch screen of WIDTHxHEIGHT."""
        self.browser.execute_cdp_cmd(
            "Emulation.setTouchEmulationEnabled", {"enabled": True}
        )
        self.size(argument, mobile=True)

    def picture(self, path):
        """Of what the window shows."""
        self.browser.save_screenshot(path)

    def pdf(self, path):
        """On A4, with margins of 2 cm."""
        sheet = PrintOptions()
        sheet.page_width, sheet.page_height = 21.0, 29.7
        sheet.margin_left = sheet.margin_right = 2.0
        sheet.margin_top = sheet.margin_bottom = 2.0
        sheet.shrink_to_fit = False
        printed = self.browser.print_page(sheet)
        pathlib.Path(path).write_bytes(base64.b64decode(printed))


def complaints(browser, urls):
    found = [entry["message"] for entry in browser.get_log("browser")]
    for entry in browser.get_log("performance"):
        event = json.loads(entry["message"])["message"]
        if event["method"] == "Network.requestWillBeSent":
            asked = event["params"]["request"]["url"]
            page = event["params"]["documentURL"].partition("#")[0]
            if page in urls and asked != page and not asked.startswith("data:"):
                found.append(f"asked for {asked}")
    return found


def main(page, *steps):
    options = webdriver.ChromeOptions()
    # Chromium does not start as root with its sandbox.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    logs = {"browser": "ALL", "performance": "ALL"}
    options.set_capability("goog:loggingPrefs", logs)
    options.ignore_local_proxy_environment_variables()
    service = Service("/usr/bin/chromedriver")
    with webdriver.Chrome(service=service, options=options) as browser:
        visit = Visit(browser)
        visit.open(page)
        try:
            for step, argument in zip(steps[::2], steps[1::2]):
                getattr(visit, step)(argument)
        finally:
            found = complaints(browser, visit.urls)
            for line in found:
                print(line, file=sys.stderr)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
