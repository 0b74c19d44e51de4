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
