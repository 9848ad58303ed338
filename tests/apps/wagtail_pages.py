"""Gives a new Wagtail site some pages. Django's shell runs it."""

from home.models import HomePage

home = HomePage.objects.first()
for number, title in enumerate(["Opening hours", "Green tea", "Black tea", "Scones", "Gift cards", "Find us", "Jobs"]):
    home.add_child(instance=HomePage(title=title, slug=f"page-{number}", live=number % 3 > 0))
