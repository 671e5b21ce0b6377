"""A headless browser, driven as a person would: by what is visible, and waiting for it."""

import json
import os
import shutil

from harness import until
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
]


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH"
    return found


def start_chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    # Chromium's sandbox does not start as root.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(program("chromedriver")), options=options)


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    # Its own background requests end at a proxy that is not there. Loopback does not go through a proxy.
    proxies = {f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")}
    proxies |= {f"{name}_port": 9 for name in proxies}
    proxies |= {"network.proxy.type": 1, "network.proxy.failover_direct": False}
    for name, value in (proxies | {"toolkit.telemetry.enabled": False, "network.trr.mode": 5}).items():
        options.set_preference(name, value)
    service = webdriver.firefox.service.Service(program("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)
        return self

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def emulate(self, width=1280, height=900, scheme="light", media=""):
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", media=media, features=features)

    def find(self, selector, text=""):
        """Waits for a visible element with this in its text."""
        source = """return [...document.querySelectorAll(arguments[0])]
            .find((each) => each.checkVisibility() && each.textContent.includes(arguments[1]))"""
        return until(lambda: self.script(source, selector, text))

    def click(self, text, selector="button:enabled, a, summary"):
        def attempt():
            try:
                self.find(selector, text).click()
                return True
            except StaleElementReferenceException:
                return False

        until(attempt)

    def double_click(self, text, then):
        """The second click comes at the same place once `then` has returned."""
        box = self.script("return arguments[0].getBoundingClientRect().toJSON()", self.find("button", text))
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
        for count in (1, 2):
            for step in ("mousePressed", "mouseReleased"):
                self.devtools("Input.dispatchMouseEvent", type=step, clickCount=count, **place)
            then()

    def enter(self, name, text):
        field = self.find(f"[name={name}]")
        field.clear()
        field.send_keys(text)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def rows(self, selector):
        """The text of each cell of a table's body."""
        self.find(selector)
        source = """return [...document.querySelectorAll(arguments[0] + " tbody tr")]
            .map((row) => [...row.cells].map((cell) => cell.textContent))"""
        return self.script(source, selector)

    def plotted(self, selector):
        """The data of each series of each plot."""
        self.find(f"{selector} canvas")
        source = """return [...document.querySelectorAll(arguments[0] + " canvas")]
            .map((canvas) => Chart.getChart(canvas).data.datasets.map((series) => series.data))"""
        return self.script(source, selector)

    def thumbnails(self):
        """Waits for all that are shown, and returns each one's width, or 0 if it has no picture."""
        self.find(".thumbnail")
        source = """const frames = [...document.querySelectorAll(".thumbnail")].map((frame) => frame.firstChild);
            const isReady = (shown) => shown.complete || shown.textContent === "No preview";
            return frames.every(isReady) && frames.map((shown) => shown.naturalWidth || 0)"""
        return until(lambda: self.script(source))

    def copied(self, label):
        """Clicks a copy button, and returns what the clipboard then holds."""
        button = self.find("button", label)
        self.script(
            "const [b] = arguments; new MutationObserver(() => b.said ||= b.textContent).observe(b, {childList: true})",
            button,
        )
        button.click()
        assert "Copied" in until(lambda: button.get_property("said"))
        self.script("document.body.append(Object.assign(document.createElement('textarea'), {id: 'pasted'}))")
        self.find("#pasted").click()
        self.devtools("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        text = until(lambda: self.find("#pasted").get_property("value"))
        self.script("document.querySelector('#pasted').remove()")
        return text

    def downloaded(self, label, file):
        """Clicks a download's button, and returns the bytes. The browser gives the file its name once it is whole."""
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(file.parent))
        self.click(label)
        return until(lambda: file.exists() and file.read_bytes())

    def drop(self, *files):
        data = {"items": [], "files": [str(file) for file in files], "dragOperationsMask": 1}
        for step in ["dragEnter", "dragOver", "drop"]:
            self.devtools("Input.dispatchDragEvent", type=step, x=300, y=300, data=data)

    def overflows(self):
        return self.script("return document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def requests(self):
        """The URLs asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def faults(self):
        """Exceptions and breaches of the security policy since the last call. A refused request is neither."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["level"] == "SEVERE" and entry["source"] != "network"]
