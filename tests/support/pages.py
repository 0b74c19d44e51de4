"""Reading a page as its user sees it."""


def headings(page):
    return page.locator("h2").all_inner_texts()


def section(page, title):
    return page.locator(f'section:has(> h2:text-is("{title}"))')


def texts(part, selector):
    return part.locator(selector).all_text_contents()


def rows(part):
    return part.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def boxes(part, selector="[data-tip]"):
    """Where each item is on the screen, by the name with which its tip starts."""
    return dict(
        part.locator(selector).evaluate_all(
            """items => items.map(item => [
                (item.dataset.tip ?? item.textContent).split(" → ")[0],
                item.getBoundingClientRect().toJSON(),
            ])"""
        )
    )


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def smallest_text(part):
    """In pixels on the screen, of all that is written in drawings."""
    return part.locator("svg text:visible").evaluate_all(
        """texts => Math.min(...texts.map(text =>
            parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
    )


def is_in_sight(thing):
    """Whether it is in the window with nothing over it: no box's edge, heading or readout."""
    return thing.evaluate(
        """thing => {
            const style = document.head.appendChild(document.createElement("style"));
            style.textContent = "output, text, .sprite { pointer-events: all !important }";
            const {x, y, width, height} = thing.getBoundingClientRect();
            const isSeen = [0.2, 0.8].every(share =>
                thing.contains(document.elementFromPoint(x + width / 2, y + height * share)));
            style.remove();
            return isSeen;
        }"""
    )


def resize(page, width, height=800):
    """Observers of size run before the second frame."""
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
