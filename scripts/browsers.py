"""Chromium and Firefox, driven alike through WebDriver, for the tests and the docs' pictures."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_KEYS = {
    "Enter": Keys.ENTER,
    "Escape": Keys.ESCAPE,
    "Tab": Keys.TAB,
    "Left": Keys.ARROW_LEFT,
    "Right": Keys.ARROW_RIGHT,
    "Up": Keys.ARROW_UP,
    "Down": Keys.ARROW_DOWN,
}
_SHOWN = """
    const shown = [...document.querySelectorAll(arguments[0])].filter(
        (node) => node.getClientRects().length && node.innerText.includes(arguments[1]));
"""


def lacking(name):
    """The programs that a browser needs and that are not on the PATH."""
    return [program for program in PROGRAMS[name] if not shutil.which(program)]


@contextmanager
def launch(name):
    """A page in a new headless browser. Both programs are named, so Selenium fetches neither."""
    browser, driver = map(shutil.which, PROGRAMS[name])
    if name == "chromium":
        kind, options = webdriver.Chrome, webdriver.ChromeOptions()
        service, arguments = webdriver.ChromeService(driver), _OFFLINE
        if not os.geteuid():  # Its sandbox does not start for root.
            arguments = [*arguments, "--no-sandbox"]
    else:
        kind, options = webdriver.Firefox, webdriver.FirefoxOptions()
        service, arguments = webdriver.FirefoxService(driver), []
    options.binary_location, options.enable_bidi = browser, True
    for argument in ["--headless", *arguments]:
        options.add_argument(argument)
    with kind(options=options, service=service) as session:
        yield Page(session)


class Page:
    """What a reader does and sees. Elements are those that show, by CSS and by a text in them."""

    def __init__(self, driver):
        self.driver, self.complaints = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.complaints.append(error.text))
        driver.script.add_console_message_handler(lambda line: self.complaints.append(line.text))

    def open(self, address, size=(1200, 700)):
        self.driver.get("about:blank")
        viewport = {"width": size[0], "height": size[1]}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, viewport)
        self.driver.get(address)
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def value(self, expression):
        return self.run(f"return {expression}")

    def wait_until(self, expression):
        WebDriverWait(self.driver, 10, 0.02).until(lambda _: self.value(expression))

    def settle(self):
        """Wait until what has been asked for is drawn."""
        self.value("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")

    def elements(self, selector, text=""):
        return self._of_shown("shown", selector, text)

    def texts(self, selector, text=""):
        return self._of_shown("shown.map((node) => node.innerText)", selector, text)

    def _of_shown(self, expression, selector, text):
        self.settle()  # An element that is laid out on demand has no text until it is drawn.
        return self.run(f"{_SHOWN} return {expression}", selector, text)

    def text(self, selector, text=""):
        (only,) = self.texts(selector, text)
        return only

    def box(self, selector):
        return self.run("return arguments[0].getBoundingClientRect()", self.elements(selector)[0])

    def click(self, selector, text=""):
        self.elements(selector, text)[0].click()

    def press(self, *keys):
        """Press keys by their names, or type texts."""
        ActionChains(self.driver).send_keys(*(_KEYS.get(key, key) for key in keys)).perform()

    def fill(self, selector, text):
        """Paste a text over what a field has."""
        paste = "arguments[0].select(); document.execCommand('insertText', false, arguments[1])"
        self.run(f"arguments[0].focus(); {paste}", self.elements(selector)[0], text)

    def point(self, x, y):
        """Move the mouse there, and give the chain in which to do more."""
        chain = ActionChains(self.driver, duration=0)
        chain.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return chain

    def turn_wheel(self, x, y, pixels):
        origin = ScrollOrigin.from_viewport(x, y)
        ActionChains(self.driver).scroll_from_origin(origin, 0, pixels).perform()

    def photograph(self):
        """The page as a PNG file's bytes."""
        self.settle()
        return self.driver.get_screenshot_as_png()
