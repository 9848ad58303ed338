"""The page types of the Wagtail site. This file takes the place of its home/models.py."""

from django.db import models
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page


class HomePage(Page):
    pass


class Post(Page):
    template = "home/home_page.html"
    date = models.DateField("Post date")
    body = RichTextField(blank=True)
    photo = models.ForeignKey("wagtailimages.Image", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    extra = StreamField([("heading", blocks.CharBlock()), ("quote", blocks.TextBlock())], blank=True)
    content_panels = [*Page.content_panels, "date", "body", "photo", "extra"]
