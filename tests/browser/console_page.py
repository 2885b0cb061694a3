from harness import wait_for


class ConsolePage:
    """What a person does in one tab. Anything else goes to Playwright's page."""

    def __init__(self, profile, url):
        self.profile = profile
        self.page = profile.newPage()
        self.page.goto(url)

    @classmethod
    def log_in(cls, tipstaff, profile):
        console = cls(profile, tipstaff.json("console")["url"])
        console.wait_until_live()
        return console

    def __getattr__(self, name):
        return getattr(self.page, name)

    def wait_until_live(self):
        self.page.getByText("Live", exact=True).waitFor()

    def see(self, text, within="body"):
        self.page.locator(within).getByText(text).filter(visible=True).first().waitFor()

    def button(self, name):
        return self.page.getByRole("button", name=name, exact=True)

    def go_to(self, view):
        self.page.getByRole("link", name=view).click()

    def choose(self, text):
        self.page.locator(".question-row", hasText=text).click()
        self.see(text, within=".evidence")

    def wait_until_answerable(self):
        self.page.locator(".answers:enabled").waitFor()

    def press(self, key):
        self.page.keyboard().press(key)

    def texts(self, selector):
        return self.page.locator(selector).allTextContents()

    def wait_for_questions(self, count):
        title = f"({count}) Tipstaff" if count else "Tipstaff"
        wait_for(lambda: self.page.title() == title, lambda: f"{title}, not {self.page.title()}")
