"""Motion as places, for trajectories and pictures. The broker does the drawing.

sampling   reading where things are on many frames
puppet     which places make a figure and its props
camera     one fixed camera, and where it sees a place
"""
