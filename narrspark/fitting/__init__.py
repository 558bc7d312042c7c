"""Makes every fitted file that the product ships."""
